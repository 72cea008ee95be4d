package agent_test

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/vbash-dev/vbash/agent"
	"github.com/vbash-dev/vbash/agent/knockplugin"
	"github.com/vbash-dev/vbash/internal/testing/agenttest"
	"github.com/vbash-dev/vbash/knock"
)

const markup = "<img src=x onerror=alert(1)><b>bold</b>"

// TestPage saves a screenshot to $VBASH_SCREENSHOT, if that is set.
func TestPage(t *testing.T) {
	t.Parallel()
	browser, err := exec.LookPath("chromium")
	if err != nil {
		agenttest.Missing(t, "chromium is not on the PATH")
	}
	plugin, err := knockplugin.New(knock.Config{})
	check(t, err)
	seen := make(chan bool)
	h := start(t, agent.Config{Plugins: []agent.Plugin{plugin}}, script(
		use("load_resources", `{"resources": ["workflows/order-confirmation"]}`),
		bash("cd workflows/order-confirmation/steps/email_1\nsed -i 's|Thanks|"+markup+"|' template.html && grep img template.html"),
		use("upsert_resource", `{"resource": "workflows/nope"}`),
		reply{Text: "The email now says " + markup, Midway: func() {
			select {
			case <-seen:
			case <-t.Context().Done():
			}
		}},
		bash("sleep 3000"),
	))
	url := h.serve("secret")

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser), chromedp.WindowSize(1000, 1100), chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(2*time.Minute), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(h.ctx, options...)
	defer stop()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	do := func(actions ...chromedp.Action[chromedp.Void]) { t.Helper(); check(t, chromedp.Do(ctx, actions...)) }
	evaluate := func(expression string) string {
		t.Helper()
		text, err := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+expression+")"))
		check(t, err)
		return text
	}
	shows := func(selector, text string) {
		t.Helper()
		h.until(func() bool {
			return evaluate(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))", selector, text)) == "true"
		})
	}

	do(chromedp.Navigate(url), chromedp.SendKeys("#text", "Put "+markup+" in the email\r"))
	shows("#status", "token")
	do(chromedp.SendKeys("#token", "secret\r"))
	shows(".prompt", markup)
	shows(".input", markup)
	shows(".output", markup)
	shows(".diff .added", markup)
	shows(".diff .removed", "Thanks")
	shows(".error .output", "there is no")
	shows(".reply", "The email now says") // the rest has not been sent
	close(seen)
	shows(".reply", markup)
	do(chromedp.SendKeys("#text", "Now wait"), chromedp.Click("#send"))
	shows(".running", "sleep 3000")
	do(chromedp.Click("#stop"))
	shows(".failed", "cancelled")
	equal(t, []string{evaluate(`document.querySelectorAll("#log img, #log b").length`), evaluate(`document.querySelectorAll(".reply").length`)}, "0", "1")

	live := evaluate(`document.getElementById("log").innerHTML`)
	do(chromedp.Reload())
	shows(".failed", "cancelled")
	equal(t, []string{evaluate(`document.getElementById("log").innerHTML`)}, live)
	if name := os.Getenv("VBASH_SCREENSHOT"); name != "" {
		picture, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
		check(t, err)
		check(t, os.WriteFile(name, picture, 0o600))
	}
}
