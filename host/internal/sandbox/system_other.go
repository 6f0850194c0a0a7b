//go:build !unix

package sandbox

// reserve sets nothing aside: a guest's memory is a Go slice, copied as it grows.
func reserve(int) ([]byte, error) { return nil, nil }

func release([]byte) {}

// makePrivate leaves a folder with the access rules it inherits from the user's profile.
func makePrivate(string) error { return nil }
