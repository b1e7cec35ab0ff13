package jinja

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"gplay/internal/template/jinja/syntax"
	"gplay/internal/value"
)

// inheritance is shared by a template and those that it extends.
type inheritance struct {
	blocks map[string][]ownedBlock // the most derived first
	parent *Template               // set by extends, until it is rendered
}

type ownedBlock struct {
	*syntax.Block
	owner *execution
}

// render runs the template and then the one that it extends, if any.
func (e *execution) render(out *output) error {
	for name, block := range e.template.Blocks {
		blocks := e.inheritance().blocks
		blocks[name] = append(blocks[name], ownedBlock{block, e})
	}
	for i := range e.template.Body {
		if err := e.run(e.template.Body[i:i+1], &e.root, out); err != nil {
			return err
		}
		if e.extends() {
			return e.renderParent(e.template.Body[i+1:], out)
		}
	}
	return nil
}

func (e *execution) inheritance() *inheritance {
	if e.inherited == nil {
		e.inherited = &inheritance{blocks: map[string][]ownedBlock{}}
	}
	return e.inherited
}

func (e *execution) extends() bool { return e.inherited != nil && e.inherited.parent != nil }

// renderParent runs what follows extends for its definitions alone.
func (e *execution) renderParent(rest []syntax.Stmt, out *output) error {
	if err := e.run(rest, &e.root, &output{discard: true}); err != nil {
		return err
	}
	parent := e.child(e.inherited.parent, &e.root, true)
	parent.inherited, e.inherited.parent = e.inherited, nil
	return e.at(1, parent.nested(out))
}

func (e *execution) child(t *Template, f *frame, withContext bool) *execution {
	child := &execution{session: e.session, ctx: e.ctx, template: t, isolated: e.isolated || !withContext}
	if withContext {
		child.root.parent, child.read.parent = f, &e.read
	}
	return child
}

func (e *execution) nested(out *output) error {
	if err := e.session.enter(); err != nil {
		return err
	}
	defer e.session.leave()
	return e.render(out)
}

// compose runs the statements that involve other templates.
func (e *execution) compose(s syntax.Stmt, f *frame, out *output) error {
	switch s := s.(type) {
	case *syntax.Include:
		t, err := e.load(s.Name, f)
		if s.IgnoreMissing && errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		return e.child(t, f, s.WithContext).nested(out)
	case *syntax.Import:
		return e.importNames(s, f)
	case *syntax.Extends:
		if e.extends() {
			return errors.New("a template can extend only one other")
		}
		t, err := e.load(s.Name, f)
		e.inheritance().parent = t
		return err
	case *syntax.Block:
		if e.extends() {
			return nil
		}
		if !s.Scoped {
			f = &e.root
		}
		return runBlock(e.inherited.blocks[s.Name], f, out)
	}
	return fmt.Errorf("cannot run a %T", s)
}

// load finds the template that name gives, or the first that exists of a list.
func (e *execution) load(name syntax.Expr, f *frame) (*Template, error) {
	v, err := e.defined(name, f)
	if err != nil {
		return nil, err
	}
	names, isList := value.AsSlice(v)
	if !isList {
		names = []any{v}
	}
	err = fmt.Errorf("the list of templates is empty: %w", fs.ErrNotExist)
	for _, candidate := range names {
		var t *Template
		if t, err = e.ctx.Load(value.Str(candidate), e.template.Options); !errors.Is(err, fs.ErrNotExist) {
			return t, err
		}
	}
	return nil, err
}

// templateModule is an imported template, which prints as its output.
// It is used by pointer, since Go cannot compare every body.
type templateModule struct {
	*namespace
	body any
}

func (m *templateModule) TypeName() string { return "TemplateModule" }

func (m *templateModule) String() string {
	text, _ := outputText(m.body) // What cannot be printed adds nothing.
	return text
}

func (e *execution) importNames(s *syntax.Import, f *frame) error {
	t, err := e.load(s.Name, f)
	if err != nil {
		return err
	}
	imported := e.child(t, f, s.WithContext)
	var body output
	if err := imported.nested(&body); err != nil {
		return err
	}
	module := &templateModule{&namespace{value.NewMap(0)}, body.result()}
	for _, b := range imported.root.bindings {
		if !strings.HasPrefix(b.name, "_") {
			module.entries.Set(b.name, b.value)
		}
	}
	if s.Alias != "" {
		f.set(s.Alias, module)
	}
	for i, name := range s.Names {
		v, ok := module.Attr(name)
		if !ok {
			v = value.Undefinedf("the template %s does not export '%s'", t.Pos.File(), name)
		}
		f.set(s.Aliases[i], v)
	}
	return nil
}

// runBlock runs the first of a block's versions; super() runs the next.
func runBlock(versions []ownedBlock, f *frame, out *output) error {
	if len(versions) == 0 {
		return errors.New("there is no such block to run")
	}
	block := versions[0]
	if block.Required {
		return fmt.Errorf("the required block '%s' is not defined", block.Name)
	}
	if err := block.owner.session.enter(); err != nil {
		return err
	}
	defer block.owner.session.leave()
	inner := &frame{parent: f}
	inner.set("super", blockFunc(versions[1:], f))
	return block.owner.run(block.Body, inner, out)
}

func blockFunc(versions []ownedBlock, f *frame) value.Func {
	return func([]any, *value.Map) (any, error) {
		var out output
		err := runBlock(versions, f, &out)
		return out.result(), err
	}
}

// self is the variable through which a template calls its blocks.
func (e *execution) self() any {
	blocks := value.NewMap(0)
	for name, versions := range e.inheritance().blocks {
		blocks.Set(name, blockFunc(versions, &e.root))
	}
	return &namespace{blocks}
}
