//go:build !wasip1

package main

// Natively there is no host. These let the package be vetted.
func writeRaw([]byte, int) {}
func readRaw([]byte)       {}
