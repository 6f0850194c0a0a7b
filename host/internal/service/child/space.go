package child

import (
	"errors"
	"sync"
	"sync/atomic"
)

// reserveAhead spares most writes a trip to the server.
const reserveAhead = 4 << 20

// space meters the job's files against bytes that the server has set aside for it.
type space struct {
	*server
	grants          chan Grant
	mu              sync.Mutex
	stored, spilled account
}

type account struct {
	credit  int64
	written atomic.Int64
}

// meter is a confine.Meter.
func (s *space) meter(spill bool, bytes int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	account := &s.stored
	if spill {
		account = &s.spilled
	}
	if need := bytes - account.credit; need > 0 {
		// A small job asks for little, and so leaves a small quota to its neighbours.
		s.send(Event{Reserve: &Reserve{Spill: spill, Need: need, Want: need + min(account.written.Load(), reserveAhead)}})
		grant := <-s.grants
		if grant.Refusal != "" {
			return errors.New(grant.Refusal)
		}
		account.credit += grant.Bytes
	}
	account.credit -= bytes
	account.written.Add(max(bytes, 0))
	return nil
}
