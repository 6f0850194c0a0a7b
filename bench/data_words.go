package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// Inputs for word counts.
var (
	words       = lines("words", func(g *generator) lineFunc { return sentences(g, g.word) })
	twentyLines = &dataset{name: "twenty-lines", fixed: true, write: func(g *generator) {
		line := sentences(g, g.word)
		g.file(textFile, 1, func(b []byte, i int64) []byte {
			for range 19 {
				b = append(line(b, i), '\n')
				g.Lines++
			}
			return line(b, i)
		})
	}}
	prefixedWords = lines("prefixed-words", func(g *generator) lineFunc {
		return sentences(g, func(b []byte) []byte { return g.word(append(b, commonPrefix...)) })
	})
	distinctWords = lines("distinct-words", func(g *generator) lineFunc {
		var n uint64
		return sentences(g, func(b []byte) []byte {
			// An odd multiplier permutes the numbers below 2^40.
			n++
			return strconv.AppendUint(b, n*0x9e3779b97f4a7c15%(1<<40), 36)
		})
	})
	hotWord = lines("hot-word", func(g *generator) lineFunc {
		return sentences(g, func(b []byte) []byte {
			if g.IntN(10) > 0 {
				return append(b, "hotkey"...)
			}
			return g.word(b)
		})
	})
	oneWord = lines("one-word", func(*generator) lineFunc {
		return func(b []byte, _ int64) []byte { return append(b, "key key key key key key key key key key"...) }
	})
	// paddedWords has lines of 128 bytes.
	paddedWords = lines("padded-words", func(g *generator) lineFunc {
		return func(b []byte, _ int64) []byte {
			end := len(b) + 127
			for len(b) < end-longestWord {
				b = append(g.word(b), ' ')
			}
			return append(b, strings.Repeat(" ", end-len(b))...)
		}
	})
	events = lines("events", func(g *generator) lineFunc {
		message := sentences(g, g.word)
		return func(b []byte, i int64) []byte {
			b = fmt.Appendf(b, `{"id":%d,"level":"info","took":%.3f,"message":"`, i, g.Float64())
			return append(message(b, i), `"}`...)
		}
	})
	documents = lines("documents", func(g *generator) lineFunc {
		text := sentences(g, g.word)
		return func(b []byte, i int64) []byte {
			return text(append(strconv.AppendInt(append(b, 'd'), i/linesPerDocument, 10), '\t'), i)
		}
	})
	// goSource is the Go installation's source, repeated to fill the size.
	goSource = lines("go-source", func(g *generator) lineFunc {
		source := g.readGoSource()
		return func(b []byte, i int64) []byte { return append(b, source[i%int64(len(source))]...) }
	})
)

const (
	commonPrefix     = "https://www.example.com/catalog/2026/products/by-category/x/"
	linesPerDocument = 20
	vocabularySize   = 500_000
	zipfExponent     = 1.07
	longestWord      = 15
)

// smallFiles holds words in files of about fileSize bytes.
func smallFiles(fileSize int64) *dataset {
	return &dataset{name: fmt.Sprint("files-of-", fileSize), write: func(g *generator) {
		line := sentences(g, g.word)
		for i := range max(1, g.size/fileSize) {
			g.file(fmt.Sprintf("%07d.txt", i), fileSize, line)
		}
	}}
}

// sentences makes lines of 4 to 19 words.
func sentences(g *generator, word func([]byte) []byte) lineFunc {
	return func(b []byte, _ int64) []byte {
		for range 3 + g.IntN(16) {
			b = append(word(b), ' ')
		}
		return word(b)
	}
}

// A slot belongs to Walker's alias table: it gives its own word with probability keep, else its alias's.
type slot struct {
	keep   float32
	alias  int32
	length uint8
	word   [longestWord]byte
}

// word appends a word drawn by Zipf's law.
func (g *generator) word(b []byte) []byte {
	table := vocabulary()
	s := &table[g.IntN(len(table))]
	if g.Float32() >= s.keep {
		s = &table[s.alias]
	}
	return append(b, s.word[:s.length]...)
}

var vocabulary = sync.OnceValue(func() []slot {
	random := rand.New(rand.NewPCG(3, 4))
	table, weights := make([]slot, vocabularySize), make([]float64, vocabularySize)
	seen, total := map[[longestWord]byte]bool{{}: true}, 0.0
	for rank := range table {
		s := &table[rank]
		// Common words are short. This gives 176 million words a GiB.
		_, spread := math.Modf(float64(rank) * math.Phi)
		s.keep, s.length = 1, uint8(3+spread*(2.2+1.36*math.Log10(float64(rank+1))))
		if rank > 10_000 {
			// There are too few words of three letters.
			s.length = max(s.length, 4)
		}
		for seen[s.word] {
			for i := range s.length {
				s.word[i] = byte('a' + random.IntN(26))
			}
		}
		seen[s.word] = true
		weights[rank] = math.Pow(float64(rank+1), -zipfExponent)
		total += weights[rank]
	}
	var light, heavy []int
	sortOut := func(i int) {
		if weights[i] < 1 {
			light = append(light, i)
		} else {
			heavy = append(heavy, i)
		}
	}
	for i := range weights {
		weights[i] *= vocabularySize / total
		sortOut(i)
	}
	for len(light) > 0 && len(heavy) > 0 {
		small, large := light[len(light)-1], heavy[len(heavy)-1]
		light, heavy = light[:len(light)-1], heavy[:len(heavy)-1]
		table[small].keep, table[small].alias = float32(weights[small]), int32(large)
		weights[large] -= 1 - weights[small]
		sortOut(large)
	}
	return table
})

func (g *generator) readGoSource() (source [][]byte) {
	root, err := g.bench.output("go", "env", "-C", g.bench.checkout, "GOROOT")
	if g.err = err; err != nil {
		return nil
	}
	var size int64
	g.err = eachFile(filepath.Join(root, "src")+string(filepath.Separator), func(file *os.File) error {
		if size >= g.size || !strings.HasSuffix(file.Name(), ".go") {
			return nil
		}
		return scanLines(file, nil, func(line []byte) {
			source = append(source, bytes.Clone(line))
			size += int64(len(line)) + 1
		})
	})
	if len(source) == 0 {
		g.err = errors.Join(g.err, fmt.Errorf("%s holds no Go source", root))
	}
	return source
}
