package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/vbash-dev/vbash/agent"
)

// chat is a conversation with the person at standard input.
type chat struct {
	agent        *agent.Agent
	conversation string
	ask          bool
	answered     []int64 // the requests for approval that were settled before the chat began
	printer      *printer
	lines        chan string
	readErr      error // set before lines is closed
}

func chatCommand(flags *flag.FlagSet) runner {
	s := agentFlags(flags)
	c := &chat{printer: newPrinter(true), lines: make(chan string)}
	flags.StringVar(&c.conversation, "conversation", "", "go on with the conversation `ID`")
	flags.BoolVar(&c.ask, "ask", atTerminal(), "ask before an action that --allow lacks, and do not just refuse it; on at a terminal")
	return func(ctx context.Context, _ []string) error {
		return s.withAgent(ctx, func(a *agent.Agent) error {
			c.agent = a
			return c.run(ctx)
		})
	}
}

func atTerminal() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

func hint(text string) {
	if atTerminal() {
		fmt.Fprint(os.Stderr, text)
	}
}

// read runs beside the chat, so that Ctrl-C can end the wait for an answer.
func (c *chat) read() {
	defer close(c.lines)
	scanner := bufio.NewScanner(os.Stdin)
	scanner.Buffer(nil, maxPromptBytes)
	for scanner.Scan() {
		c.lines <- scanner.Text()
	}
	c.readErr = scanner.Err()
}

func (c *chat) run(ctx context.Context) error {
	go c.read()
	hint("Ctrl-C stops the agent while it works, and Ctrl-D leaves.\n")
	if err := unlessTold(c.resume(ctx)); err != nil {
		return err
	}
	hint("> ")
	for line := range c.lines {
		if err := unlessTold(c.send(ctx, line)); err != nil {
			return err
		}
		hint("> ")
	}
	hint("\n")
	return c.readErr
}

// unlessTold drops an error after which the chat goes on.
func unlessTold(err error) error {
	if errors.Is(err, agent.ErrInvalid) {
		fmt.Fprintln(os.Stderr, err)
		return nil
	}
	if _, told := errors.AsType[exitStatus](err); told {
		return nil
	}
	return err
}

func (c *chat) send(ctx context.Context, line string) error {
	if strings.TrimSpace(line) == "" {
		return nil
	}
	run, err := c.agent.Send(ctx, agent.Message{Conversation: c.conversation, Text: line, Ask: c.ask})
	if err != nil {
		return err
	}
	c.conversation = run.Conversation
	return watch(ctx, c.agent, run, c.show)
}

// resume takes up a run that was left waiting for approval.
func (c *chat) resume(ctx context.Context) error {
	if c.conversation == "" {
		return nil
	}
	state, err := c.agent.Conversation(ctx, c.conversation)
	if err != nil || state.State != "waiting" || state.Foreign {
		return err
	}
	if !c.ask {
		return errors.New("that conversation waits for a person's approval; give --ask to answer here")
	}
	run := agent.Run{Conversation: c.conversation, Number: state.Finished + 1}
	for e, err := range c.agent.Events(ctx, c.conversation, 0) {
		if err != nil {
			return err
		}
		if e.Type == agent.EventDecision {
			c.answered = append(c.answered, e.Approval)
		}
		if e.ID == state.LastEvent {
			break
		}
	}
	return watch(ctx, c.agent, run, c.show)
}

func (c *chat) show(ctx context.Context, e agent.Event) error {
	if e.Type != agent.EventApproval || slices.Contains(c.answered, e.ID) {
		return c.printer.print(e)
	}
	note(strings.TrimSpace("The agent asks to " + e.Text + ".\n" + e.Diff))
	fmt.Fprint(os.Stderr, "Approve? [y/N] ")
	select {
	case <-ctx.Done():
		return nil // The run is being cancelled.
	case line := <-c.lines:
		answer := strings.ToLower(strings.TrimSpace(line))
		err := c.agent.Decide(ctx, e.Conversation, e.ID, answer == "y" || answer == "yes")
		if errors.Is(err, agent.ErrAnswered) {
			note(err.Error())
			return nil
		}
		return err
	}
}
