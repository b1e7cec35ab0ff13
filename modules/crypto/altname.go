package crypto

import (
	"encoding/asn1"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"gplay/internal/python/pystr"
)

// altNameTags holds the choices of RFC 5280's GeneralName.
var altNameTags = map[string]int{"otherName": 0, "email": 1, "DNS": 2, "URI": 6, "IP": 7, "RID": 8}

func (e *extensions) altName(name string) asn1.RawValue {
	kind, text, _ := strings.Cut(name, ":")
	content, err := encodeAltName(kind, text)
	if err != nil {
		e.fail(fmt.Errorf("the alternative name %q: %w", name, err))
	}
	return asn1.RawValue{Class: asn1.ClassContextSpecific, Tag: altNameTags[kind], IsCompound: kind == "otherName", Bytes: content}
}

func encodeAltName(kind, text string) ([]byte, error) {
	switch _, known := altNameTags[kind]; {
	case !known || text == "":
		return nil, errors.New("it must be DNS:, IP:, email:, URI:, RID: or otherName:, and a value")
	case kind == "IP":
		address, err := netip.ParseAddr(text)
		return address.AsSlice(), err
	case kind == "DNS":
		return encodeDomain(text)
	case kind == "RID":
		oid, err := encodeOID(text)
		return oid.Bytes, err
	case kind == "otherName":
		return encodeOtherName(text)
	case !pystr.IsASCII(text):
		return nil, errors.New("it is not ASCII: give its domain in the xn-- form")
	}
	return []byte(text), nil
}

// encodeDomain leaves ASCII labels alone, since IDNA would refuse a wildcard.
func encodeDomain(domain string) (_ []byte, err error) {
	labels := strings.Split(domain, ".")
	for i, label := range labels {
		if pystr.IsASCII(label) {
			continue
		}
		if labels[i], err = idna.Lookup.ToASCII(label); err != nil {
			return nil, err
		}
	}
	return []byte(strings.Join(labels, ".")), nil
}

func encodeOID(text string) (raw asn1.RawValue, err error) {
	oid, err := oidTable{}.find("identifier", text)
	if err != nil {
		return raw, err
	}
	der, err := asn1.Marshal(oid)
	if err == nil {
		_, err = asn1.Unmarshal(der, &raw)
	}
	return raw, err
}

// encodeOtherName takes OID;UTF8:TEXT, or OID;HEX for a value in DER.
func encodeOtherName(text string) ([]byte, error) {
	identifier, given, _ := strings.Cut(text, ";")
	oid, err := encodeOID(identifier)
	if err != nil {
		return nil, err
	}
	der, err := hex.DecodeString(strings.ReplaceAll(given, ":", ""))
	if words, isText := strings.CutPrefix(given, "UTF8:"); isText {
		der, err = asn1.MarshalWithParams(words, "utf8")
	}
	if err != nil || len(der) == 0 {
		return nil, errors.New("its value is neither UTF8:TEXT nor hexadecimal")
	}
	wrapped, err := asn1.Marshal(asn1.RawValue{Class: asn1.ClassContextSpecific, IsCompound: true, Bytes: der})
	return slices.Concat(oid.FullBytes, wrapped), err
}
