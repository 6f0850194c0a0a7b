//go:build integration

package samples_test

import "testing"

func TestRustAndCSamples(t *testing.T) { checkSamples(t, isRustOrC) }
