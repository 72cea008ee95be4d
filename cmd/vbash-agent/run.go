package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/vbash-dev/vbash/agent"
)

const maxPromptBytes = 1 << 20 // more than the agent takes, so that it is the one to say so

func runCommand(flags *flag.FlagSet) runner {
	s := agentFlags(flags)
	asJSON := flags.Bool("json", false, "print every event, as a line of JSON")
	conversation := flags.String("conversation", "", "go on with the conversation `ID`; with no prompt, finish a run that was interrupted")
	return func(ctx context.Context, operands []string) error {
		text := strings.Join(operands, " ")
		if len(operands) == 0 && *conversation == "" {
			return errors.New("run needs a prompt; try 'vbash-agent run --help'")
		}
		if text == "-" {
			data, err := io.ReadAll(io.LimitReader(os.Stdin, maxPromptBytes))
			text = string(data)
			if err != nil {
				return err
			}
		}
		show := newPrinter(false).print
		if *asJSON {
			show = printJSON
		}
		return s.withAgent(ctx, func(a *agent.Agent) (err error) {
			var run agent.Run
			if len(operands) > 0 {
				run, err = a.Send(ctx, agent.Message{Conversation: *conversation, Text: text})
			} else {
				run, err = lastRun(ctx, a, *conversation)
			}
			if err != nil {
				return err
			}
			return watch(ctx, a, run, func(_ context.Context, e agent.Event) error { return show(e) })
		})
	}
}

// lastRun waits for a conversation's runs to end, and returns the last.
func lastRun(ctx context.Context, a *agent.Agent, conversation string) (agent.Run, error) {
	run := agent.Run{Conversation: conversation}
	c, err := a.Conversation(ctx, conversation)
	switch {
	case err != nil:
		return run, err
	case c.Foreign && c.State != "idle":
		return run, errors.New("that conversation was begun with another account, --environment or --branch, and only goes on with those")
	case c.State == "waiting":
		return run, errors.New("that conversation waits for a person's approval; answer on the page, or with chat --conversation")
	}
	for e, err := range a.Events(ctx, conversation, 0) {
		run.Number = max(run.Number, e.Run)
		if err != nil {
			return run, err
		}
	}
	if run.Number == 0 {
		return run, errors.New("the conversation has no message")
	}
	return run, nil
}

// watch shows a run's events to its end. A signal cancels it.
func watch(ctx context.Context, a *agent.Agent, run agent.Run, show func(context.Context, agent.Event) error) error {
	signalled, stop := untilSignal(ctx)
	defer stop()
	defer context.AfterFunc(signalled, func() {
		if err := a.Cancel(ctx, run.Conversation); err != nil {
			fmt.Fprintln(os.Stderr, "vbash-agent: cancelling:", err)
		}
	})()
	for e, err := range a.RunEvents(ctx, run) {
		if err == nil {
			err = show(signalled, e)
		}
		switch {
		case err != nil:
			return err
		case e.Type != agent.EventDone:
		case e.Status == agent.StatusCompleted:
			return nil
		case signalled.Err() != nil:
			return statusInterrupted
		default:
			return statusFailed
		}
	}
	return errors.New("the run has gone")
}
