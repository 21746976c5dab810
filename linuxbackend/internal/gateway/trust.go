package gateway

import (
	"crypto/sha1"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"os"
	"slices"
)

const (
	// bundlePath has every authority, and addedPath only those that the system lacks.
	bundlePath   = "/etc/computerfs/ca-bundle.pem"
	addedPath    = "/etc/computerfs/ca-added.pem"
	keyStorePath = "/etc/computerfs/ca-bundle.jks"
)

// systemBundles is where distributions keep their authorities.
var systemBundles = []string{
	"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
	"/etc/ssl/cert.pem",
}

// addTrust has programs trust the gateway's own authority, if there is one, and those in the
// operator's SSL_CERT_FILE, as the embedded curl does. With neither, they keep their defaults.
func (s *Settings) addTrust(own *authority) {
	added := readCertificates(os.Getenv("SSL_CERT_FILE"))
	if own == nil && len(added) == 0 {
		return
	}
	system := systemCertificates()
	added = slices.DeleteFunc(added, func(certificate string) bool { return slices.Contains(system, certificate) })
	if own != nil {
		added = append(added, string(own.certificate.Raw))
	}
	if len(added) == 0 {
		return
	}
	all := slices.Concat(added, system)
	s.Files[bundlePath] = encodePEM(all)
	s.Files[addedPath] = encodePEM(added)
	s.Files[keyStorePath] = encodeKeyStore(all)
	s.set(bundlePath, "SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO",
		"npm_config_cafile", "CARGO_HTTP_CAINFO", "AWS_CA_BUNDLE")
	s.set(addedPath, "NODE_EXTRA_CA_CERTS", "DENO_CERT")
	s.set("-Djavax.net.ssl.trustStore="+keyStorePath, "JAVA_TOOL_OPTIONS")
}

func systemCertificates() []string {
	for _, path := range systemBundles {
		if certificates := readCertificates(path); certificates != nil {
			return certificates
		}
	}
	return nil
}

// readCertificates returns the DER of a file's certificates, and so leaves out any key beside them.
// A file that cannot be read has none, as for package x509.
func readCertificates(path string) []string {
	var certificates []string
	text, _ := os.ReadFile(path)
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, string(block.Bytes))
		}
	}
	return certificates
}

func encodePEM(certificates []string) []byte {
	var text []byte
	for _, certificate := range certificates {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte(certificate)})...)
	}
	return text
}

// encodeKeyStore writes Java's JKS format, which every version reads with no password.
func encodeKeyStore(certificates []string) []byte {
	const (
		magic              = 0xfeedfeed
		version            = 2
		trustedCertificate = 2
		// digestPrefix is Java's usual password in UTF-16, and the format's fixed salt.
		digestPrefix = "\x00c\x00h\x00a\x00n\x00g\x00e\x00i\x00t" + "Mighty Aphrodite"
	)
	var store []byte
	number := func(n uint32) { store = binary.BigEndian.AppendUint32(store, n) }
	text := func(s string) { store = append(binary.BigEndian.AppendUint16(store, uint16(len(s))), s...) }
	number(magic)
	number(version)
	number(uint32(len(certificates)))
	for i, certificate := range certificates {
		number(trustedCertificate)
		text(fmt.Sprint("authority-", i))
		store = binary.BigEndian.AppendUint64(store, 0) // when it was added
		text("X.509")
		number(uint32(len(certificate)))
		store = append(store, certificate...)
	}
	digest := sha1.Sum(append([]byte(digestPrefix), store...))
	return append(store, digest[:]...)
}
