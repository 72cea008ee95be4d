package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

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
			if text = string(data); err != nil {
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
			return watch(ctx, a, run, show)
		})
	}
}

// lastRun waits for a conversation's runs to end, and returns the last.
func lastRun(ctx context.Context, a *agent.Agent, conversation string) (agent.Run, error) {
	run := agent.Run{Conversation: conversation}
	for e, err := range a.Events(ctx, conversation, 0) {
		if run.Number = max(run.Number, e.Run); err != nil {
			return run, err
		}
	}
	return run, nil
}

// watch shows a run's events to its end. A signal cancels it.
func watch(ctx context.Context, a *agent.Agent, run agent.Run, show func(agent.Event) error) error {
	signalled, stop := untilSignal(ctx)
	defer stop()
	defer context.AfterFunc(signalled, func() {
		if err := a.Cancel(ctx, run.Conversation); err != nil {
			fmt.Fprintln(os.Stderr, "vbash-agent: cancelling:", err)
		}
	})()
	for e, err := range a.Events(ctx, run.Conversation, 0) {
		if err == nil && e.Run == run.Number {
			err = show(e)
		}
		switch {
		case err != nil:
			return err
		case e.Run != run.Number || e.Type != agent.EventDone:
		case e.Status == agent.StatusCompleted:
			return nil
		case signalled.Err() != nil:
			return statusInterrupted
		default:
			return statusFailed
		}
	}
	return errors.New("the conversation has no message")
}

func chatCommand(flags *flag.FlagSet) runner {
	s := agentFlags(flags)
	conversation := flags.String("conversation", "", "go on with the conversation `ID`")
	return func(ctx context.Context, _ []string) error {
		return s.withAgent(ctx, func(a *agent.Agent) error { return chat(ctx, a, *conversation) })
	}
}

func chat(ctx context.Context, a *agent.Agent, conversation string) error {
	prompt := func(text string) {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			fmt.Fprint(os.Stderr, text)
		}
	}
	prompt("Ctrl-C stops the agent while it works, and Ctrl-D leaves.\n")
	lines, printer := bufio.NewScanner(os.Stdin), newPrinter(true)
	lines.Buffer(nil, maxPromptBytes)
	for prompt("> "); lines.Scan(); prompt("> ") {
		if strings.TrimSpace(lines.Text()) == "" {
			continue
		}
		run, err := a.Send(ctx, agent.Message{Conversation: conversation, Text: lines.Text()})
		if err == nil {
			conversation, err = run.Conversation, watch(ctx, a, run, printer.print)
		}
		if errors.Is(err, agent.ErrInvalid) {
			fmt.Fprintln(os.Stderr, err)
		} else if _, told := errors.AsType[exitStatus](err); err != nil && !told {
			return err
		}
	}
	prompt("\n")
	return lines.Err()
}
