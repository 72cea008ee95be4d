package local

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/vbash-dev/vbash/knock/internal/jsonx"
	"github.com/vbash-dev/vbash/knock/internal/liquid"
)

// sampleWeek makes up the seven days before an account was created, by triggering its
// workflows. It also plays the services outside, with the faults that the sample names.
type sampleWeek struct {
	*call
	faults Value
	day    int
}

func (c *call) addSampleWeek(end time.Time, faults Value) error {
	w := &sampleWeek{call: c, faults: faults}
	c.outside = w
	for w.day = range 7 {
		c.now = end.AddDate(0, 0, w.day-7)
		if err := w.addDay(); err != nil {
			return err
		}
	}
	c.now = end
	if err := c.settle(); err != nil {
		return err
	}
	w.addEngagement()
	return nil
}

func (w *sampleWeek) addDay() error {
	var errs []error
	for n := range 3 {
		order := fmt.Sprint("GS-", 1001+w.day*3+n)
		errs = append(errs,
			w.play("order-confirmation", n, jsonx.Obj("order_id", order, "order_url", "https://shop.example.com/orders/"+order, "total", fmt.Sprintf("$%d.50", 18+7*n+w.day))),
			w.play("shipping-update", n, jsonx.Obj("order_id", order, "tracking_url", "https://track.example.com/"+order)))
	}
	errs = append(errs,
		w.play("invoice-overdue", 7, jsonx.Obj("invoice_id", fmt.Sprint("INV-", 310+w.day))),
		w.play([]string{"welcome", "back-in-stock"}[w.day%2], 4, jsonx.Obj("product", "Watering can")))
	if w.day == 6 {
		errs = append(errs, w.play(w.faults.Get("wrong_key").Str(), 3, jsonx.Obj("order_id", "GS-1022")))
	}
	return errors.Join(errs...)
}

// play triggers a workflow a while after the last one, for the day's nth user.
func (w *sampleWeek) play(key string, n int, data Value) error {
	w.now, w.engine = w.now.Add(149*time.Minute), liquid.NewEngine(w.ctx)
	if err := w.settle(); err != nil {
		return err
	}
	if w.day%3 == 1 && n == 1 {
		data = jsonx.Without(data, w.faults.Get("missing_field").Str())
	}
	request := jsonx.Obj("recipients", []Value{w.Users[(w.day*3+n)%len(w.Users)].Get("id")}, "data", data)
	reply, err := w.trigger(key, request, origin{kind: "api"})
	status := http.StatusOK
	if refusal, ok := errors.AsType[*fault](err); ok {
		status, reply = refusal.status, refusal.body()
	}
	w.logTrigger(key, request, status, reply)
	return w.settle()
}

// fetch answers for the billing service, which has failed for the last two days.
func (w *sampleWeek) fetch() (status int, body Value) {
	if w.day >= 5 {
		return int(w.faults.Get("fetch_status").Float()), w.faults.Get("fetch_error")
	}
	return http.StatusOK, jsonx.Obj("pay_url", "https://billing.example.com/pay")
}

// bounce returns why an email's provider refuses an address, or "".
func (w *sampleWeek) bounce(address string) string { return w.faults.Get("bounces").Get(address).Str() }

func (w *sampleWeek) addEngagement() {
	for i := range w.Messages {
		m := &w.Messages[i]
		if m.Message.Get("status").Str() != "delivered" || m.Message.Get("channel").Get("type").Str() == "sms" {
			continue
		}
		w.now, _ = timeOf(m.Message.Get("inserted_at"))
		for _, status := range []string{"seen", "read", "link_clicked"}[:i%7%4] {
			w.now = w.now.Add(time.Minute)
			w.engage(m, status)
		}
	}
}
