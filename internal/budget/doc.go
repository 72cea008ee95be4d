// Package budget bounds one run of a script: its time, memory, depth, jobs and steps.
// One [Budget] is shared by every subshell, job and engine of the run, and each
// goroutine draws on it through a [Meter] of its own. Only what a run charges counts
// against it, so neither its neighbours nor the state of the Go heap can stop it.
//
// # Time and depth
//
// A loop whose length a script controls calls [Meter.Check], or [Meter.Step] if it is
// a loop of the script's own language, or [Meter.Poll] if its turns take nanoseconds.
// A recursive parser or walker calls [Meter.Nest]. A goroutine starts through
// [Budget.Go] or [Budget.Help].
//
// # Memory
//
// There is one charge, [Meter.Alloc], made before the bytes are allocated. [Grow],
// [Append] and [ReadAll] make it for a buffer. What differs is how it is given back.
//
// Bytes that last as long as the command need nothing more. They are given back when it ends:
//
//	m.Alloc(len(name))
//	names = append(names, name)
//
// Bytes that die at a known point are freed there, singly with [Meter.Free], or all
// since a mark:
//
//	for row := range rows {
//		mark := m.Held()
//		print(format(m, row))
//		m.FreeTo(mark)
//	}
//
// Bytes that die at once only need to fit:
//
//	m.Room(width)
//	out.Write(bytes.Repeat(space, width))
//
// The values of a language such as awk or jq die when its program drops them. Such an
// engine gives [Meter.Collect] a function that measures what its variables still reach,
// and lets go of a statement's charges where the others would free them:
//
//	m.Collect(vm.countLive)
//	for vm.running() {
//		mark := m.Held()
//		vm.runStatement()
//		m.LetGo(mark)
//	}
//
// A string that is cut from a larger one and then kept goes through [Detach], or it
// would keep bytes alive that nobody is charged for.
package budget
