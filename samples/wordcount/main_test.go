package main

import (
	"slices"
	"testing"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
	"github.com/mrhost/mrhost/guest-sdk/go/mrtest"
)

func TestCountsWords(t *testing.T) {
	input := mrtest.Lines("to be or\n\tnot  to be\n")
	result, err := mrtest.Run[string, int](job, mrtest.Config{Inputs: []mrtest.Input{input}, Reduce: "sum"})
	if err != nil {
		t.Fatal(err)
	}
	want := []mr.Pair[string, int]{mr.PairOf("be", 2), mr.PairOf("not", 1), mr.PairOf("or", 1), mr.PairOf("to", 2)}
	if !slices.Equal(result.Records, want) {
		t.Errorf("got %v, want %v", result.Records, want)
	}
}
