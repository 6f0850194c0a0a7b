package strings

import "internal/quicktext"

func Fields(s string) []string {
	if s != "" {
		if fields, ok := quicktext.Fields(s); ok {
			return fields
		}
	}
	return original_Fields(s)
}

func genSplit(s, sep string, sepSave, n int) []string {
	if s != "" && len(sep) == 1 && sepSave == 0 && n < 0 {
		return quicktext.Split(s, sep[0])
	}
	return original_genSplit(s, sep, sepSave, n)
}
