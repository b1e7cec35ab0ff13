package plugin

import (
	"regexp"
	"strings"
)

// secretStore matches the names of lookups and vars plugins that read a store
// of secrets. Ansible has no way for a plugin to say so.
var secretStore = regexp.MustCompile(
	`sops|secret|vault|passw|access_token|bitwarden|lastpass|keepass|keyring|credstash|conjur|ssm_parameter|(^|[._])(aws_ssm|dsv|tss)$`)

// ReadsSecrets reports whether what the plugin gives must be masked.
func (p Plugin) ReadsSecrets() bool {
	switch p.Kind {
	case "lookup", "vars":
		return secretStore.MatchString(p.Name)
	case "filter", "action":
		return strings.HasPrefix(p.Name, "community.sops.")
	}
	return false
}

func (p *Pool) noteSecrets(plugin Plugin, given any) {
	if plugin.ReadsSecrets() {
		p.OnSecrets(given)
	}
}
