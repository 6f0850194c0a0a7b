// Sessions counts each user's visits to a site, with a secondary sort.
//
// Input: user<TAB>unix seconds<TAB>page lines, in any order. Output: user<TAB>sessions.
package main

import "github.com/mrhost/mrhost/guest-sdk/go/mr"

// A longer pause, in seconds, starts a new session.
const longestPause = 1800

// click is the key. With `group_by: 1`, reduce gets one user's clicks in order of time.
type click struct {
	User mr.Text
	Time int64
}

var job = mr.Job{Map: mr.Map(parse), Reduce: mr.Reduce(count), Stateless: true}

func parse(_ mr.None, line mr.Text, out *mr.Emitter[click, mr.None]) error {
	if len(line) == 0 {
		return nil
	}
	user, rest, _ := line.Cut('\t')
	seconds, _, _ := rest.Cut('\t')
	time, err := seconds.ParseInt()
	if err != nil {
		return err
	}
	out.Emit(click{user, time}, mr.None{})
	return nil
}

func count(first click, clicks *mr.Group[click, mr.None], out *mr.Emitter[mr.Text, int]) error {
	sessions, last := 1, first.Time
	for click := range clicks.Records() {
		if click.Time-last > longestPause {
			sessions++
		}
		last = click.Time
	}
	out.Emit(first.User, sessions)
	return nil
}

func main() { mr.Main(job) }
