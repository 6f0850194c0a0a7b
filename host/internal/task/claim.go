package task

import "context"

// Claim says what a slot is wanted for.
type Claim struct {
	Task string
	// Cores is how many the task may keep busy.
	Cores int
}

type claimKey struct{}

// ClaimOf gives the claim behind the context that Slots.Acquire was called with.
func ClaimOf(ctx context.Context) Claim {
	claim, _ := ctx.Value(claimKey{}).(Claim)
	return claim
}

func acquire(ctx context.Context, slots Slots, claim Claim) (Slot, error) {
	return slots.Acquire(context.WithValue(ctx, claimKey{}, claim))
}
