package main

import (
	"slices"
	"testing"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
	"github.com/mrhost/mrhost/guest-sdk/go/mrtest"
)

func TestUnevenFilesGiveTheTrueMean(t *testing.T) {
	inputs := []mrtest.Input{mrtest.Lines("Oslo\t1\nOslo\t2\nLima\t19.5\nOslo\t3\n"), mrtest.Lines("Oslo\t-10\n")}
	result, err := mrtest.Run[string, float64](job, mrtest.Config{Inputs: inputs})
	if err != nil {
		t.Fatal(err)
	}
	if want := []mr.Pair[string, float64]{mr.PairOf("Lima", 19.5), mr.PairOf("Oslo", -1.0)}; !slices.Equal(result.Records, want) {
		t.Errorf("got %v, want %v", result.Records, want)
	}
}
