// Package conformance holds every SDK to the conversations in vectors.yaml. It has only tests.
package conformance
