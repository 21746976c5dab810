package computerfs_test

import (
	"context"
	"fmt"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/computerfs/computerfs"
)

// Each span becomes a child of the one in the caller's context.
func ExampleObserver_openTelemetry() {
	recorder := tracetest.NewSpanRecorder()
	tracer := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(recorder)).Tracer("computerfs")

	observer := func(ctx context.Context, done computerfs.Span) {
		_, span := tracer.Start(ctx, done.Name, trace.WithTimestamp(done.Start))
		for _, detail := range done.Attributes {
			span.SetAttributes(attribute.String(detail.Key, detail.Value.String()))
		}
		if done.Err != nil {
			span.SetStatus(codes.Error, done.Err.Error())
		}
		span.End(trace.WithTimestamp(done.Start.Add(done.Duration)))
	}
	workspace, done := scratch(&computerfs.Options{Observer: observer})
	defer done()

	must(workspace.Exec(ctx, computerfs.Request{Script: "mkdir docs"}))
	spans := recorder.Ended()
	for _, span := range spans[len(spans)-2:] {
		fmt.Println(span.Name(), span.Attributes()[0].Value.AsString())
	}
	// Output:
	// fs.mkdir docs
	// exec mkdir docs
}
