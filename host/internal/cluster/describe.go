package cluster

import (
	"context"

	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
)

// describeJob gives a job's folder, or "" if the workflow is not a job. An empty run is the latest.
func describeJob(ctx context.Context, temporalClient client.Client, id, run string) (job folder, _ *workflow.WorkflowExecutionInfo, _ error) {
	description, err := temporalClient.DescribeWorkflow(ctx, id, run)
	if err != nil {
		return "", nil, err
	}
	_ = description.GetMemoValue(folderMemo, &job)
	return job, description.RawResponse.WorkflowExecutionInfo, nil
}

// heartbeats gives the last status of each running activity that has sent one, or none if Temporal does not answer.
func heartbeats(ctx context.Context, temporalClient client.Client, id, run string) map[string]status {
	description, err := temporalClient.DescribeWorkflow(ctx, id, run)
	if err != nil {
		return nil
	}
	statuses := map[string]status{}
	for _, pending := range description.RawResponse.PendingActivities {
		var last status
		if pending.HeartbeatDetails != nil && converter.GetDefaultDataConverter().FromPayloads(pending.HeartbeatDetails, &last) == nil {
			statuses[pending.ActivityId] = last
		}
	}
	return statuses
}
