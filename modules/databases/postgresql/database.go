package postgresql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gplay/modules"
	"gplay/modules/internal/kit"
)

// Database is the module postgresql_db.
var Database = modules.Define(modules.Info{
	Name: "postgresql_db", Collection: collection, CheckMode: true,
	Summary: "Creates, changes, drops, dumps and restores databases of PostgreSQL.",
	Rules:   []modules.Rule{modules.AllOf("target").If("state", "dump"), modules.AllOf("target").If("state", "restore")},
	Notes: []string{
		loginNote,
		"A dump replaces `target` only when it is complete. A compressed file is tested before it is restored. As in Ansible, `psql` goes on after a statement of the dump fails, unless `target_opts` has `--set ON_ERROR_STOP=1`; the task then warns.",
		"`target_opts` and `dump_extra_args` are split into words as a shell would, but no shell runs them. The state `rename`, which Ansible has deprecated, is refused.",
	},
	Unsupported: unsupported,
}, runDatabase)

type databaseArgs struct {
	login
	Name          string `arg:"name,required" aliases:"db" doc:"The database."`
	State         string `arg:"state" default:"present" choices:"present,absent,dump,restore" doc:"What to do with it."`
	MaintenanceDB string `arg:"maintenance_db" default:"postgres" doc:"The database to connect to."`
	Force         bool   `arg:"force" doc:"End its connections in order to drop it. That needs PostgreSQL 13."`

	Owner      string  `arg:"owner" doc:"The role that owns it."`
	Tablespace string  `arg:"tablespace" doc:"Its tablespace."`
	ConnLimit  string  `arg:"conn_limit" doc:"How many connections it takes, or -1."`
	Comment    *string `arg:"comment" doc:"Its comment. An empty one removes it."`

	Template       string `arg:"template" doc:"The database that a new one is copied from."`
	Encoding       string `arg:"encoding" doc:"Its encoding, which cannot change later. Nor can the next four."`
	Collate        string `arg:"lc_collate" doc:"Its collation."`
	Ctype          string `arg:"lc_ctype" doc:"Its character classes."`
	ICULocale      string `arg:"icu_locale" doc:"Its ICU locale."`
	LocaleProvider string `arg:"locale_provider" doc:"icu or libc."`

	Target        modules.Path `arg:"target" doc:"The dump, on the host. A name in .tar, .pgc or .dir picks that format, and one in .gz, .bz2, .xz or .zst is compressed SQL."`
	TargetOpts    string       `arg:"target_opts" doc:"More arguments for pg_dump, pg_restore or psql."`
	DumpExtraArgs string       `arg:"dump_extra_args" doc:"More arguments for pg_dump."`
}

type databaseResult struct {
	modules.Result
	*programResult
	DB       string   `result:"db" doc:"The name."`
	Executed []string `result:"executed_commands" doc:"The statements or the program that the task ran."`
}

// database is a row of pg_database.
type database struct {
	Owner, Tablespace, Comment              string
	Encoding, Collate, Ctype, ICU, Provider string
	Limit                                   int
	// WantedEncoding is the server's own name for the task's encoding.
	WantedEncoding string
}

// The columns of locale providers came with PostgreSQL 15, and one was renamed in 17.
const selectDatabase = `SELECT pg_get_userbyid(datdba) AS owner, spcname AS tablespace, shobj_description(d.oid, 'pg_database') AS comment,
	pg_encoding_to_char(encoding) AS encoding, pg_encoding_to_char(pg_char_to_encoding(%s)) AS wantedencoding,
	datcollate AS collate, datctype AS ctype, datconnlimit AS limit, coalesce(j ->> 'daticulocale', j ->> 'datlocale') AS icu,
	CASE j ->> 'datlocprovider' WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END AS provider
	FROM pg_database AS d JOIN pg_tablespace AS t ON t.oid = dattablespace, row_to_json(d) AS j WHERE datname = %s`

func runDatabase(ctx context.Context, t *modules.Task, a *databaseArgs) (*databaseResult, error) {
	if a.Name == "" {
		return nil, errors.New("a database's name must not be empty")
	}
	if a.State == "dump" || a.State == "restore" {
		return a.transfer(ctx, t)
	}
	if a.ConnLimit != "" {
		limit, err := strconv.Atoi(a.ConnLimit)
		if err != nil {
			return nil, fmt.Errorf("conn_limit must be a number, not %q", a.ConnLimit)
		}
		a.ConnLimit = strconv.Itoa(limit)
	}
	s, err := a.open(t, a.MaintenanceDB)
	if err != nil {
		return nil, err
	}
	held, err := query[database](ctx, s, fmt.Sprintf(selectDatabase, literal(a.Encoding), literal(a.Name)))
	if err != nil {
		return nil, err
	}
	var statements []string
	switch {
	case a.State == "absent":
		statements = kit.FlagIf(len(held) > 0, "DROP DATABASE "+identifier(a.Name)+kit.Pick(a.Force, " WITH (FORCE)", ""))
	case len(held) == 0:
		statements = append([]string{a.create()}, setComment("DATABASE", a.Name, "", a.Comment)...)
	default:
		if statements, err = a.alter(held[0]); err != nil {
			return nil, err
		}
	}
	if len(statements) > 0 && !t.Check {
		if _, err := s.run(ctx, false, statements...); err != nil {
			return nil, err
		}
	}
	return &databaseResult{Result: modules.Result{Changed: len(statements) > 0, Warnings: s.warnings}, DB: a.Name, Executed: statements}, nil
}

func (a *databaseArgs) create() string {
	name := func(word, text string) []string { return kit.FlagIf(text != "", word, identifier(text)) }
	text := func(word, text string) []string { return kit.FlagIf(text != "", word, literal(text)) }
	return strings.Join(slices.Concat(name("CREATE DATABASE", a.Name), name("OWNER", a.Owner), name("TEMPLATE", a.Template),
		text("ENCODING", a.Encoding), text("LC_COLLATE", a.Collate), text("LC_CTYPE", a.Ctype), text("ICU_LOCALE", a.ICULocale),
		text("LOCALE_PROVIDER", a.LocaleProvider), name("TABLESPACE", a.Tablespace), kit.FlagIf(a.ConnLimit != "", "CONNECTION LIMIT", a.ConnLimit)), " ")
}

// setComment returns the statement that a comment needs, if any.
func setComment(kind, name, held string, wanted *string) []string {
	text := kit.ValueOr(wanted, held)
	return kit.FlagIf(text != held, "COMMENT ON "+kind+" "+identifier(name)+" IS "+literal(text))
}

func (a *databaseArgs) alter(held database) ([]string, error) {
	differs := func(wanted, held string) bool { return wanted != "" && wanted != held }
	for _, fixed := range []struct{ what, label, wanted, held string }{
		{"database encoding", "encoding", cmp.Or(held.WantedEncoding, a.Encoding), held.Encoding},
		{"LC_COLLATE", "LC_COLLATE", a.Collate, held.Collate},
		{"LC_CTYPE", "LC_CTYPE", a.Ctype, held.Ctype},
		{"ICU_LOCALE", "ICU_LOCALE", a.ICULocale, held.ICU},
		{"LOCALE_PROVIDER", "LOCALE_PROVIDER", strings.ToLower(a.LocaleProvider), held.Provider},
	} {
		if differs(fixed.wanted, fixed.held) {
			return nil, &refusal{fmt.Sprintf("Changing %s is not supported. Current %s: %s", fixed.what, fixed.label, fixed.held)}
		}
	}
	alter := "ALTER DATABASE " + identifier(a.Name)
	return slices.Concat(
		kit.FlagIf(differs(a.Owner, held.Owner), alter+" OWNER TO "+identifier(a.Owner)),
		kit.FlagIf(differs(a.ConnLimit, strconv.Itoa(held.Limit)), alter+" CONNECTION LIMIT "+a.ConnLimit),
		kit.FlagIf(differs(a.Tablespace, held.Tablespace), alter+" SET TABLESPACE "+identifier(a.Tablespace)),
		setComment("DATABASE", a.Name, held.Comment, a.Comment)), nil
}
