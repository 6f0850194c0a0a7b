//go:build !unix

package storage

func version(string) string { return "" }
