package toolchain

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"strings"
)

// Cargo takes a source that is older than the last build to be unchanged, which is wrong after
// mv, cp -p or tar. Stamps, a map of each source's path to the hash of its content, catch that.

// writeStamps records the sources listed in depFile, a make rule.
func writeStamps(path, depFile string) error {
	rule, err := os.ReadFile(depFile)
	if err != nil {
		return err
	}
	_, sources, _ := strings.Cut(strings.ReplaceAll(string(rule), `\ `, "\x00"), ": ")
	stamps := map[string]string{}
	for source := range strings.FieldsSeq(sources) {
		source = strings.ReplaceAll(source, "\x00", " ")
		stamps[source] = hashFile(source)
	}
	data, err := json.Marshal(stamps)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// backdated reports whether a source may have changed without looking newer than the stamps.
func backdated(path string) bool {
	built, statErr := os.Stat(path)
	data, readErr := os.ReadFile(path)
	var stamps map[string]string
	if statErr != nil || readErr != nil || json.Unmarshal(data, &stamps) != nil {
		return true
	}
	for source, hash := range stamps {
		if info, err := os.Stat(source); err == nil && !info.ModTime().After(built.ModTime()) && hashFile(source) != hash {
			return true
		}
	}
	return false
}

// hashFile gives "" for what cannot be read, such as a folder that a build script watches.
func hashFile(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return digest(data)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
