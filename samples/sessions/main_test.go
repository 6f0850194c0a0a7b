package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/mrhost/mrhost/guest-sdk/go/mr"
	"github.com/mrhost/mrhost/guest-sdk/go/mrtest"
)

func run(clicks string) (mrtest.Result[string, int], error) {
	return mrtest.Run[string, int](job, mrtest.Config{Inputs: []mrtest.Input{mrtest.Lines(clicks)}, GroupBy: 1})
}

func TestOnlyALongerPauseStartsASession(t *testing.T) {
	result, err := run("bo\t1801\t/\nal\t1800\t/\n\nal\t0\t/\nbo\t0\t/\nal\t3600\t/\n")
	if err != nil {
		t.Fatal(err)
	}
	if want := []mr.Pair[string, int]{mr.PairOf("al", 1), mr.PairOf("bo", 2)}; !slices.Equal(result.Records, want) {
		t.Errorf("got %v, want %v", result.Records, want)
	}
}

func TestBadTimeFails(t *testing.T) {
	if _, err := run("al\tnoon\t/\n"); err == nil || !strings.Contains(err.Error(), `"noon"`) {
		t.Errorf("got %v, want an error that quotes the time", err)
	}
}
