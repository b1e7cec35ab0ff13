package crypto

import (
	"cmp"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gplay/internal/value"
	"gplay/modules"
	"gplay/modules/internal/kit"
)

type subjectArgs struct {
	Country        string         `arg:"country_name" aliases:"C,countryName" doc:"The subject's C."`
	Province       string         `arg:"state_or_province_name" aliases:"ST,stateOrProvinceName" doc:"The subject's ST."`
	Locality       string         `arg:"locality_name" aliases:"L,localityName" doc:"The subject's L."`
	Organization   string         `arg:"organization_name" aliases:"O,organizationName" doc:"The subject's O."`
	Unit           string         `arg:"organizational_unit_name" aliases:"OU,organizationalUnitName" doc:"The subject's OU."`
	CommonName     string         `arg:"common_name" aliases:"CN,commonName" doc:"The subject's CN."`
	Email          string         `arg:"email_address" aliases:"E,emailAddress" doc:"The subject's emailAddress."`
	Subject        *modules.Map   `arg:"subject" doc:"More fields of the subject, each with a value or a list of them."`
	SubjectOrdered []*modules.Map `arg:"subject_ordered" doc:"The subject as a list of one field each, when their order counts."`
}

// fields returns the subject as pairs of a name and a value.
func (a *subjectArgs) fields() (fields [][2]string, err error) {
	named := value.MapOf("C", a.Country, "ST", a.Province, "L", a.Locality, "O", a.Organization, "OU", a.Unit, "CN", a.CommonName, "emailAddress", a.Email)
	if a.SubjectOrdered != nil && a.Country+a.Province+a.Locality+a.Organization+a.Unit+a.CommonName+a.Email != "" {
		return nil, errors.New("subject_ordered cannot be combined with any other subject field")
	}
	if slices.ContainsFunc(a.SubjectOrdered, func(part *modules.Map) bool { return part.Len() != 1 }) {
		return nil, errors.New("each item of subject_ordered must hold one field")
	}
	for _, part := range append([]*modules.Map{named, a.Subject}, a.SubjectOrdered...) {
		for name, given := range part.All() {
			items := []any{given}
			if list, isList := given.(*modules.List); isList {
				items = list.Items()
			}
			for _, item := range items {
				if item != nil && item != "" {
					fields = append(fields, [2]string{value.Str(name), value.Str(item)})
				}
			}
		}
	}
	return fields, nil
}

// oidTable holds OpenSSL's names for each object identifier.
type oidTable map[string][]string

var attributeTypes = oidTable{
	"2.5.4.3": {"CN", "commonName"}, "2.5.4.4": {"SN", "surname"}, "2.5.4.5": {"serialNumber"}, "2.5.4.6": {"C", "countryName"},
	"2.5.4.7": {"L", "localityName"}, "2.5.4.8": {"ST", "stateOrProvinceName"}, "2.5.4.9": {"street", "streetAddress"},
	"2.5.4.10": {"O", "organizationName"}, "2.5.4.11": {"OU", "organizationalUnitName"}, "2.5.4.12": {"title"}, "2.5.4.13": {"description"},
	"2.5.4.15": {"businessCategory"}, "2.5.4.17": {"postalCode"}, "2.5.4.42": {"GN", "givenName"}, "2.5.4.46": {"dnQualifier"}, "2.5.4.65": {"pseudonym"},
	"1.2.840.113549.1.9.1": {"emailAddress"}, "0.9.2342.19200300.100.1.1": {"UID", "userId"}, "0.9.2342.19200300.100.1.25": {"DC", "domainComponent"},
}

// stringTypes holds the attributes that RFC 5280 does not let be UTF-8.
var stringTypes = map[string]string{
	"2.5.4.5": "printable", "2.5.4.6": "printable", "2.5.4.46": "printable", "1.2.840.113549.1.9.1": "ia5", "0.9.2342.19200300.100.1.25": "ia5",
}

// find takes one of the table's names, or numbers with dots.
func (table oidTable) find(what, name string) (oid asn1.ObjectIdentifier, err error) {
	for numbers, names := range table {
		if slices.Contains(names, name) {
			name = numbers
		}
	}
	for part := range strings.SplitSeq(name, ".") {
		n, err := strconv.ParseUint(part, 10, 31)
		if err != nil {
			return nil, fmt.Errorf("unknown %s %q: give it as numbers with dots", what, name)
		}
		oid = append(oid, int(n))
	}
	return oid, nil
}

// encodeSubject returns the name in DER, and as describeName does.
func encodeSubject(fields [][2]string) (der []byte, described []string, err error) {
	var name pkix.RDNSequence
	for _, field := range fields {
		oid, err := attributeTypes.find("subject field", field[0])
		if err != nil {
			return nil, nil, err
		}
		if oid.String() == "2.5.4.6" && len(field[1]) != 2 {
			return nil, nil, fmt.Errorf("a country is a code of two letters, not %q", field[1])
		}
		text, err := asn1.MarshalWithParams(field[1], cmp.Or(stringTypes[oid.String()], "utf8"))
		if err != nil {
			return nil, nil, fmt.Errorf("the subject's %s: %w", field[0], err)
		}
		name = append(name, pkix.RelativeDistinguishedNameSET{{Type: oid, Value: asn1.RawValue{FullBytes: text}}})
		described = append(described, oid.String()+"="+field[1])
	}
	der, err = asn1.Marshal(name)
	return der, described, err
}

// describeName lists a name's fields, whichever string types hold them.
func describeName(name pkix.Name) []string {
	return kit.Map(name.Names, func(field pkix.AttributeTypeAndValue) string { return fmt.Sprintf("%s=%v", field.Type, field.Value) })
}
