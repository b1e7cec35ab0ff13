package packages

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"gplay/modules/internal/fileops"
)

// This file splits keyrings into keys (RFC 9580) and leaves their bytes as they
// are. It verifies nothing: that is for apt and rpm.

// publicKey is a primary key with all that follows it in a keyring.
type publicKey struct {
	// parts are the primary key, and then its subkeys.
	parts   []keyPart
	packets []byte
}

type keyPart struct {
	// fingerprint and id are in upper-case hexadecimal.
	fingerprint, id string
	created         int64
	// lifetime is in seconds, or 0. It is from the newest self-signature, made at signed.
	lifetime, signed int64
}

const (
	signatureTag, secretKeyTag, publicKeyTag, subkeyTag = 2, 5, 6, 14

	armorStart = "-----BEGIN PGP PUBLIC KEY BLOCK-----"
	armorEnd   = "-----END PGP PUBLIC KEY BLOCK-----"
)

var (
	errNotKey = errors.New("it is not an OpenPGP public key")
	keyIDForm = regexp.MustCompile(`^(?:[0-9A-F]{8}|[0-9A-F]{16,64})$`)
)

// parseKeyID returns a key's short id, long id or fingerprint in upper case, without 0x and spaces.
func parseKeyID(text string) (id string, valid bool) {
	id = strings.TrimPrefix(strings.ToUpper(strings.Join(strings.Fields(text), "")), "0X")
	return id, keyIDForm.MatchString(id)
}

func (p keyPart) is(id string) bool {
	return strings.HasSuffix(p.fingerprint, id) || strings.HasSuffix(p.id, id)
}

func (p keyPart) expired() bool { return p.lifetime != 0 && p.created+p.lifetime <= time.Now().Unix() }

func (k publicKey) primary() keyPart { return k.parts[0] }

// has reports whether id names the key or one of its subkeys.
func (k publicKey) has(id string) bool {
	return slices.ContainsFunc(k.parts, func(p keyPart) bool { return p.is(id) })
}

// isArmored tells text from packets, whose first byte has its top bit set.
func isArmored(data []byte) bool {
	return bytes.Contains(data, []byte(armorStart)) && (data[0] < 0x80 || bytes.HasPrefix(data, []byte("\ufeff")))
}

// parseKeys reads one or more keys, armored or not.
func parseKeys(data []byte) ([]publicKey, error) {
	if isArmored(data) {
		var err error
		if data, err = dearmor(string(data)); err != nil {
			return nil, err
		}
	}
	var keys []publicKey
	for len(data) > 0 {
		tag, body, size := readPacket(data)
		if tag == publicKeyTag {
			keys = append(keys, publicKey{})
		}
		if size == 0 || tag == secretKeyTag || keys == nil {
			return nil, errNotKey
		}
		if err := keys[len(keys)-1].add(tag, body, data[:size]); err != nil {
			return nil, err
		}
		data = data[size:]
	}
	return keys, pick(keys == nil, errNotKey, nil)
}

func (k *publicKey) add(tag byte, body, packet []byte) error {
	k.packets = append(k.packets, packet...)
	switch tag {
	case publicKeyTag, subkeyTag:
		part, err := parseKeyPart(body)
		k.parts = append(k.parts, part)
		return err
	case signatureTag:
		issuer, _ := hex.DecodeString(k.primary().id)
		last := &k.parts[len(k.parts)-1]
		if signed, lifetime := signatureTimes(body); signed > 0 && signed >= last.signed && bytes.Contains(body, issuer) {
			last.signed, last.lifetime = signed, lifetime
		}
	}
	return nil
}

func parseKeyPart(body []byte) (keyPart, error) {
	if len(body) < 6 {
		return keyPart{}, errNotKey
	}
	part := keyPart{created: bigEndian(body[1:5])}
	switch version := body[0]; version {
	case 4:
		part.fingerprint = fmt.Sprintf("%X", sha1.Sum(append(binary.BigEndian.AppendUint16([]byte{0x99}, uint16(len(body))), body...)))
		part.id = part.fingerprint[24:]
	case 5, 6:
		part.fingerprint = fmt.Sprintf("%X", sha256.Sum256(append(binary.BigEndian.AppendUint32([]byte{0x95 + version}, uint32(len(body))), body...)))
		part.id = part.fingerprint[:16]
	default:
		return part, fmt.Errorf("OpenPGP keys of version %d are not supported", version)
	}
	return part, nil
}

// signatureTimes returns when a signature that binds a name or a subkey was made, and the lifetime that it gives the key.
func signatureTimes(body []byte) (signed, lifetime int64) {
	const firstCertification, subkeyBinding, createdField, lifetimeField = 0x10, 0x18, 2, 9
	if len(body) < 8 || body[0] < 4 || body[1] < firstCertification || body[1] > subkeyBinding {
		return 0, 0
	}
	start := pick(body[0] == 6, 8, 6)
	fields := body[start:min(int64(len(body)), int64(start)+bigEndian(body[4:start]))]
	for {
		length, header := readLength(fields)
		if header == 0 || length == 0 || length > int64(len(fields)-header) {
			return signed, lifetime
		}
		field := fields[header : header+int(length)]
		switch field[0] & 0x7f {
		case createdField:
			signed = bigEndian(field[1:])
		case lifetimeField:
			lifetime = bigEndian(field[1:])
		}
		fields = fields[header+int(length):]
	}
}

// readPacket returns the first packet's tag, its body and its whole size, which is 0 if it is malformed.
func readPacket(data []byte) (tag byte, body []byte, size int) {
	var length int64
	var header int
	switch first := data[0]; {
	case first&0xc0 == 0xc0:
		tag = first & 0x3f
		length, header = readLength(data[1:])
	case first&0x80 != 0 && first&3 != 3 && len(data) > 1<<(first&3):
		tag, header = first>>2&0xf, 1<<(first&3)
		length = bigEndian(data[1 : 1+header])
	}
	if header == 0 || length > int64(len(data)-1-header) {
		return 0, nil, 0
	}
	size = 1 + header + int(length)
	return tag, data[1+header : size], size
}

// readLength reads a length of one, two or five bytes. size is 0 if there is none.
func readLength(data []byte) (length int64, size int) {
	switch {
	case len(data) >= 1 && data[0] < 192:
		return int64(data[0]), 1
	case len(data) >= 2 && data[0] < 255:
		return bigEndian(data[:2]) - 192<<8 + 192, 2
	case len(data) >= 5:
		return bigEndian(data[1:5]), 5
	}
	return 0, 0
}

func bigEndian(data []byte) (n int64) {
	for _, b := range data {
		n = n<<8 | int64(b)
	}
	return n
}

// dearmor joins the packets of every public key block in text.
func dearmor(text string) ([]byte, error) {
	var packets []byte
	for _, block := range strings.Split(text, armorStart)[1:] {
		block, _, closed := strings.Cut(block, armorEnd)
		var encoded strings.Builder
		for line := range strings.Lines(block) {
			// Headers hold a colon, and the checksum is "=" and four characters.
			if line = strings.TrimSpace(line); !strings.Contains(line, ":") && (len(line) != 5 || line[0] != '=') {
				encoded.WriteString(line)
			}
		}
		decoded, err := base64.StdEncoding.DecodeString(encoded.String())
		if err != nil || !closed {
			return nil, errNotKey
		}
		packets = append(packets, decoded...)
	}
	return packets, nil
}

// formatKeys returns the content of a keyring.
func formatKeys(keys []publicKey, armored bool) string {
	var packets []byte
	for _, key := range keys {
		packets = append(packets, key.packets...)
	}
	if !armored || packets == nil {
		return string(packets)
	}
	lines := []string{armorStart, ""}
	for chunk := range slices.Chunk(packets, 48) {
		lines = append(lines, base64.StdEncoding.EncodeToString(chunk))
	}
	return fileops.JoinLines(append(lines, "="+base64.StdEncoding.EncodeToString(crc24(packets)), armorEnd))
}

func crc24(data []byte) []byte {
	sum := uint32(0xb704ce)
	for _, b := range data {
		sum ^= uint32(b) << 16
		for range 8 {
			if sum <<= 1; sum&0x1000000 != 0 {
				sum ^= 0x1864cfb
			}
		}
	}
	return binary.BigEndian.AppendUint32(nil, sum)[1:]
}
