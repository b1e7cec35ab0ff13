package syntax

import (
	"slices"
	"strings"

	"gplay/internal/value"
)

// tuple reads one item, or several with commas between them.
func (p *parser) tuple(item func() Expr) Expr {
	first := item()
	if !p.peek().is(",") {
		return first
	}
	items := []Expr{first}
	for p.accept(",") && !p.atTupleEnd() {
		items = append(items, item())
	}
	return &Tuple{Items: items}
}

func (p *parser) atTupleEnd() bool {
	t := p.peek()
	return t.kind == tokenOutputEnd || t.kind == tokenBlockEnd || t.kind == tokenEOF || t.is(")") || t.is("in")
}

func (p *parser) expression() Expr {
	defer p.restore(p.deeper())
	e := p.or()
	for p.accept("if") {
		p.deeper()
		choice := &Conditional{Then: e, Test: p.or()}
		if p.accept("else") {
			choice.Otherwise = p.expression()
		}
		e = choice
	}
	return e
}

// chain reads operands joined by operators that group to the left.
func (p *parser) chain(operand func() Expr, ops ...string) Expr {
	defer p.restore(p.nesting)
	e := operand()
	for slices.ContainsFunc(ops, p.peek().is) {
		p.deeper()
		e = &Binary{Left: e, Op: p.next().text, Right: operand()}
	}
	return e
}

func (p *parser) or() Expr      { return p.chain(p.and, "or") }
func (p *parser) and() Expr     { return p.chain(p.not, "and") }
func (p *parser) sum() Expr     { return p.chain(p.concat, "+", "-") }
func (p *parser) concat() Expr  { return p.chain(p.product, "~") }
func (p *parser) product() Expr { return p.chain(p.power, "*", "/", "//", "%") }
func (p *parser) power() Expr   { return p.chain(p.filtered, "**") }

func (p *parser) not() Expr {
	if !p.accept("not") {
		return p.comparison()
	}
	defer p.restore(p.deeper())
	return &Unary{Op: "not", Operand: p.not()}
}

func (p *parser) comparison() Expr {
	c := &Comparison{Operands: []Expr{p.sum()}}
	for {
		switch {
		case slices.ContainsFunc([]string{"==", "!=", "<", "<=", ">", ">=", "in"}, p.peek().is):
			c.Ops = append(c.Ops, p.next().text)
		case p.peek().is("not") && p.ahead(1).is("in"):
			p.at += 2
			c.Ops = append(c.Ops, "not in")
		case c.Ops == nil:
			return c.Operands[0]
		default:
			return c
		}
		c.Operands = append(c.Operands, p.sum())
	}
}

// filtered reads an operand with its filters and tests, which bind more
// loosely than a sign and more tightly than any other operator.
func (p *parser) filtered() Expr {
	defer p.restore(p.nesting)
	e := p.signed()
	for {
		switch {
		case p.accept("|"):
			e = p.filter(e)
		case p.accept("is"):
			e = p.test(e)
		case p.peek().is("("):
			e = p.call(e)
		default:
			return e
		}
		p.deeper()
	}
}

func (p *parser) signed() Expr {
	if p.peek().is("-") || p.peek().is("+") {
		defer p.restore(p.deeper())
		return &Unary{Op: p.next().text, Operand: p.signed()}
	}
	return p.postfix(p.primary())
}

func (p *parser) postfix(e Expr) Expr {
	defer p.restore(p.nesting)
	for {
		switch {
		case p.accept("."):
			e = p.member(e)
		case p.accept("["):
			e = p.subscript(e)
		case p.peek().is("("):
			e = p.call(e)
		default:
			return e
		}
		p.deeper()
	}
}

var changingMethods = []string{
	"append", "clear", "extend", "insert", "pop", "popitem", "remove", "reverse", "setdefault", "sort", "update",
}

func (p *parser) member(of Expr) Expr {
	if p.peek().kind == tokenNumber {
		return &Subscript{Of: of, Key: &Constant{Value: p.next().number}}
	}
	name := p.name()
	p.template.Mutates = p.template.Mutates || slices.Contains(changingMethods, name)
	return &Attribute{Of: of, Name: name, Key: name}
}

func (p *parser) subscript(of Expr) Expr {
	e := p.index(of)
	p.require("]")
	return e
}

func (p *parser) index(of Expr) Expr {
	var s Slice
	if !p.peek().is(":") {
		s.Bounds[0] = p.tuple(p.expression)
		if !p.peek().is(":") {
			return &Subscript{Of: of, Key: s.Bounds[0]}
		}
	}
	for i := 1; i < len(s.Bounds) && p.accept(":"); i++ {
		if !p.peek().is(":") && !p.peek().is("]") {
			s.Bounds[i] = p.expression()
		}
	}
	s.Of = of
	return &s
}

func (p *parser) primary() Expr {
	switch t := p.peek(); {
	case t.kind == tokenName:
		return p.word(p.next().text)
	case t.kind == tokenNumber:
		return &Constant{Value: p.next().number}
	case t.kind == tokenString:
		return p.text()
	case p.accept("("):
		var e Expr = &Tuple{}
		if !p.peek().is(")") {
			e = p.tuple(p.expression)
		}
		p.require(")")
		return e
	case p.accept("["):
		list := &List{}
		p.commaList("]", func() { list.Items = append(list.Items, p.expression()) })
		return list
	case t.is("{") && p.ahead(1).is("{"):
		p.fail("{{ }} cannot stand inside an expression; write the variable's name alone")
	case p.accept("{"):
		dict := &Dict{}
		p.commaList("}", func() {
			dict.Keys = append(dict.Keys, p.expression())
			p.require(":")
			dict.Values = append(dict.Values, p.expression())
		})
		return dict
	}
	p.fail("expected an expression, got %s", p.peek())
	return nil
}

var constants = map[string]any{"true": true, "True": true, "false": false, "False": false, "none": nil, "None": nil}

func (p *parser) word(name string) Expr {
	if v, ok := constants[name]; ok {
		return &Constant{Value: v}
	}
	p.template.Names = append(p.template.Names, name)
	return &Variable{Name: name}
}

func (p *parser) text() Expr {
	var joined strings.Builder
	for p.peek().kind == tokenString {
		joined.WriteString(p.next().text)
	}
	if p.embedding {
		return p.embed(&Constant{Value: joined.String()})
	}
	return &Constant{Value: joined.String()}
}

// embed makes a template of a string constant that is one.
func (p *parser) embed(e Expr) Expr {
	literal, _ := e.(*Constant)
	if literal == nil {
		return e
	}
	text, _ := literal.Value.(string)
	if !value.HasDelimiters(text) {
		return e
	}
	inner, err := Parse(text, p.template.PosAt(p.peek().line), Options{Inline: true, TrimBlocks: true})
	if err != nil {
		p.fail("the string %s is read as a template here, and is not a valid one", excerpt(text))
	}
	p.template.Uses = append(p.template.Uses, inner.Uses...)
	p.template.Names = append(p.template.Names, inner.Names...)
	return &Embedded{Template: inner}
}

func (p *parser) call(callee Expr) *Call {
	c := &Call{Callee: callee, Arguments: p.arguments()}
	if !c.IsLookup() || len(c.Positional) == 0 {
		return c
	}
	if plugin, ok := c.Positional[0].(*Constant); ok {
		p.note("lookup", value.Str(plugin.Value))
	}
	for _, args := range [][]Expr{c.Positional, c.Named} {
		for i, arg := range args {
			args[i] = p.embed(arg)
		}
	}
	return c
}

// IsLookup reports whether c calls lookup, query or q.
func (c *Call) IsLookup() bool {
	v, ok := c.Callee.(*Variable)
	return ok && v.IsLookup()
}

// IsLookup reports whether v names one of the functions that run a lookup.
func (v *Variable) IsLookup() bool { return v.Name == "lookup" || v.Name == "query" || v.Name == "q" }

func (p *parser) arguments() Arguments {
	var a Arguments
	p.require("(")
	p.commaList(")", func() {
		switch {
		case a.Spread == nil && p.accept("*"):
			a.Spread = p.expression()
		case a.Mapping == nil && p.accept("**"):
			a.Mapping = p.expression()
		case p.peek().kind == tokenName && p.ahead(1).is("="):
			if slices.Contains(a.Names, p.peek().text) {
				p.fail("the argument %s is repeated", p.peek())
			}
			a.Names = append(a.Names, p.name())
			p.next()
			a.Named = append(a.Named, p.expression())
		case a.Names != nil || a.Spread != nil || a.Mapping != nil:
			p.fail("an argument without a name cannot follow one with a name")
		default:
			a.Positional = append(a.Positional, p.expression())
		}
	})
	return a
}

func (p *parser) pluginName(kind string) string {
	name := p.name()
	for p.accept(".") {
		name += "." + p.name()
	}
	p.note(kind, name)
	return name
}

func (p *parser) filter(input Expr) *Filter {
	f := &Filter{Input: input, Name: p.pluginName("filter")}
	if p.peek().is("(") {
		f.Arguments = p.arguments()
	}
	return f
}

func (p *parser) test(input Expr) Expr {
	negated := p.accept("not")
	test := &Test{Input: input, Name: p.pluginName("test")}
	switch t := p.peek(); {
	case t.is("("):
		test.Arguments = p.arguments()
	case t.is("else"), t.is("or"), t.is("and"):
	case t.is("is"):
		p.fail("tests cannot be chained")
	case t.kind == tokenName, t.kind == tokenString, t.kind == tokenNumber, t.is("["), t.is("{"):
		test.Positional = []Expr{p.postfix(p.primary())}
	}
	if negated {
		return &Unary{Op: "not", Operand: test}
	}
	return test
}
