package accounts

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gplay/internal/fault"
	"gplay/modules"
	"gplay/modules/internal/kit"
)

// User is the module user.
var User = modules.Define(modules.Info{
	Name: "user", ReadAhead: true, CheckMode: true,
	Summary: "Adds, changes and removes a user's account.",
	Notes: []string{
		busyBoxNote, localNote,
		"A password's hash and a key's passphrase reach their tools on standard input, never on a command line. A hash that chpasswd takes for outdated is written to /etc/shadow directly. A hash that holds a colon is refused; Ansible only warns.",
		"`password_lock: false` on an account that has no password to unlock is no change, nor is a `password_expire_account_disable` that is set already. Ansible reports one on every run.",
		"Replacing a key with `force` is a change. Ansible does not always report it.",
		"`seuser` is passed to useradd, and is not tested on a host with SELinux.",
	},
}, runUser)

type userArgs struct {
	Name      string        `arg:"name,required" aliases:"user" doc:"The user."`
	State     string        `arg:"state" default:"present" choices:"absent,present" doc:"Whether the account exists."`
	UID       *int          `arg:"uid" doc:"Its id."`
	NonUnique bool          `arg:"non_unique" doc:"Allow a uid that another user has."`
	UIDMin    *int          `arg:"uid_min" doc:"The lowest id for a new user."`
	UIDMax    *int          `arg:"uid_max" doc:"The highest id for a new user."`
	System    bool          `arg:"system" doc:"Make a new account a system account."`
	Group     string        `arg:"group" doc:"The primary group, by name or id."`
	Groups    *[]string     `arg:"groups" doc:"The other groups, by name or id. The user leaves all that are not listed, unless append is set."`
	Append    bool          `arg:"append" doc:"Only add to the user's groups."`
	Comment   *string       `arg:"comment" doc:"The description, or GECOS field."`
	Shell     *modules.Path `arg:"shell" doc:"The login shell."`
	SEUser    string        `arg:"seuser" doc:"The SELinux user of a new account."`
	Local     bool          `arg:"local" doc:"Look for the user in /etc/passwd alone."`
	Remove    bool          `arg:"remove" doc:"With state absent, remove the home too."`
	Force     bool          `arg:"force" doc:"With state absent, remove a user who is logged in. With generate_ssh_key, replace the key."`

	Home       modules.Path `arg:"home" doc:"The home folder."`
	CreateHome bool         `arg:"create_home" aliases:"createhome" default:"true" doc:"Make the home if it is missing."`
	MoveHome   bool         `arg:"move_home" doc:"Move the old home's content when home changes."`
	Skeleton   string       `arg:"skeleton" doc:"The folder that a new home starts as a copy of."`
	Umask      string       `arg:"umask" doc:"The umask with which a new home is made."`

	Password       *string  `arg:"password,secret" doc:"The password's hash."`
	UpdatePassword string   `arg:"update_password" default:"always" choices:"always,on_create" doc:"Whether an existing user's password is set too."`
	PasswordLock   *bool    `arg:"password_lock" doc:"Whether the password is locked. Other ways to log in still work."`
	Expires        *float64 `arg:"expires" doc:"When the account expires, in seconds since 1970. A negative number means never."`
	MinDays        *int     `arg:"password_expire_min" doc:"The days before a password may be changed again."`
	MaxDays        *int     `arg:"password_expire_max" doc:"The days until a password expires."`
	WarnDays       *int     `arg:"password_expire_warn" doc:"The days of warning before that."`
	InactiveDays   *int     `arg:"password_expire_account_disable" doc:"The days after that until the account is disabled."`

	GenerateKey   bool         `arg:"generate_ssh_key" doc:"Make an SSH key for the user, unless there is one."`
	KeyType       string       `arg:"ssh_key_type" default:"rsa" doc:"The key's type."`
	KeyBits       int          `arg:"ssh_key_bits" doc:"The key's size."`
	KeyFile       modules.Path `arg:"ssh_key_file" doc:"The key's file, from the home. The default is .ssh/id_TYPE."`
	KeyComment    *string      `arg:"ssh_key_comment" doc:"The key's comment. The default is \"ansible-generated on HOSTNAME\"."`
	KeyPassphrase string       `arg:"ssh_key_passphrase,secret" doc:"The key's passphrase."`

	Hidden        bool   `arg:"hidden" doc:"For macOS. As in Ansible, it has no effect on Linux."`
	LoginClass    string `arg:"login_class" doc:"For the BSDs. As in Ansible, it has no effect on Linux."`
	Authorization string `arg:"authorization" doc:"For Solaris. As in Ansible, it has no effect on Linux."`
	Profile       string `arg:"profile" doc:"For Solaris. As in Ansible, it has no effect on Linux."`
	Role          string `arg:"role" doc:"For Solaris. As in Ansible, it has no effect on Linux."`
}

type userResult struct {
	modules.Result
	Name  string `result:"name" doc:"The user."`
	State string `result:"state" doc:"present or absent."`
	*userEntry
	Groups      *string `result:"groups,omitzero" doc:"The option of that name, joined by commas."`
	Password    string  `result:"password,omitzero" doc:"NOT_LOGGING_PASSWORD, if one was given."`
	System      *bool   `result:"system,omitzero" doc:"The option of that name, for a new user."`
	CreateHome  *bool   `result:"create_home,omitzero" doc:"The option of that name, for a new user."`
	Append      *bool   `result:"append,omitzero" doc:"The option of that name, for an existing user."`
	MoveHome    *bool   `result:"move_home,omitzero" doc:"The option of that name, for an existing user."`
	Force       *bool   `result:"force,omitzero" doc:"The option of that name, for a removed user."`
	Remove      *bool   `result:"remove,omitzero" doc:"The option of that name, for a removed user."`
	Fingerprint string  `result:"ssh_fingerprint,omitzero" doc:"The SSH key's fingerprint."`
	KeyFile     string  `result:"ssh_key_file,omitzero" doc:"The SSH key's file."`
	PublicKey   string  `result:"ssh_public_key,omitzero" doc:"The SSH key's public half."`
	Stderr      string  `result:"stderr,omitzero" doc:"What the account tools remarked."`
	Code        int     `result:"rc,omitzero" doc:"The exit code of a tool that failed."`
}

type userEntry struct {
	UID     int    `result:"uid" doc:"The user's id."`
	Group   int    `result:"group" doc:"The primary group's id."`
	Comment string `result:"comment" doc:"The description."`
	Home    string `result:"home" doc:"The home folder."`
	Shell   string `result:"shell" doc:"The login shell."`
}

func (a *userArgs) ids() idRange { return idRange{a.UIDMin, a.UIDMax, a.System} }

// groupKeys lists the option "groups", whose items may hold commas themselves.
func (a *userArgs) groupKeys() []string {
	keys := strings.Split(strings.Join(kit.ValueOr(a.Groups, nil), ","), ",")
	return kit.Filter(kit.Map(keys, strings.TrimSpace), func(key string) bool { return key != "" })
}

var octalUmask = regexp.MustCompile(`^[0-7]{0,4}$`)

func (a *userArgs) check() error {
	faults := []error{kit.PlainNames("user name", ":,/", a.Name)}
	for _, field := range [][2]string{
		{"comment", kit.ValueOr(a.Comment, "")}, {"home", string(a.Home)},
		{"password", kit.ValueOr(a.Password, "")}, {"shell", string(kit.ValueOr(a.Shell, ""))},
	} {
		if strings.ContainsAny(field[1], ":\r\n") {
			faults = append(faults, fmt.Errorf("%s must not hold a colon or a line break", field[0]))
		}
	}
	if !octalUmask.MatchString(a.Umask) {
		faults = append(faults, fmt.Errorf("umask must be an octal number, not %q", a.Umask))
	}
	if a.Home != "" && a.Home[0] != '/' {
		faults = append(faults, fmt.Errorf("home must be an absolute path, not %q", a.Home))
	}
	return fault.Join(append(faults, kit.OneLine("ssh_key_passphrase", a.KeyPassphrase))...)
}

// passwordHash matches crypt's formats, and the marks of a disabled password.
var passwordHash = regexp.MustCompile(`^!*(\**|[./\w]{13}|\$1\$[^$]*\$[./\w]{22}|\$5\$.*\$[./\w]{43}|\$6\$.*\$[./\w]{86}|\$([^156$]|[^$]{2,})\$.+)$`)

func (a *userArgs) warnings() []string {
	return slices.Concat(
		kit.FlagIf(!passwordHash.MatchString(kit.ValueOr(a.Password, "")), "The input password appears not to have been hashed. The option 'password' takes a hash."),
		kit.FlagIf(a.Append && a.Groups == nil, "'append' is set, but no 'groups' are specified."))
}
