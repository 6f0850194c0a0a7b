//go:build integration

package storage

// CopyPartSize lets a test copy by parts without a huge file.
var CopyPartSize = &copyPartSize
