adamem_probe(1)

# NAME

adamem_probe - compare the model with measurements from real Ada GPUs

# SYNOPSIS

*adamem_probe* [_options_] [_NAME_...]

# DESCRIPTION

Rebuilds published hardware experiments on the model, through its public
interface alone. For each reading it prints the model's figure, the measured
one, the error, the tolerance and the source. It needs no GPU and no data files.

Each probe runs on the preset of the card that was measured, at the SM clock
that the source recorded. Results do not depend on the number of threads.

A _NAME_ is a group, a probe, a kind of kernel such as *sgemm*, or one point of
a probe as _PROBE_/_POINT_. Probes and points may hold the shell's wildcards.
Without a _NAME_ every probe runs, in a few minutes of processor time.
Means and knees are given only where all points of a probe ran.

The groups are:

*timing*
	Latencies, shared loads, slice rates, DRAM rows, refresh, stores, fences.

*caches*
	Sectors, L1 and L2 sets, aliases, the TLB, and the cleaning of L2.

*kernels*
	Streams, copies and transposes on the RTX 4090, and their counters.

*varied*
	Kernels of many kinds, on several cards.

*curves*
	Latency and bandwidth against size or occupancy, on the RTX 4090 and L40.

# OPTIONS

*--config* _NAME_|_FILE_
	Run on this preset or YAML file instead. Without a _NAME_, only the probes
	of the measured card that is nearest in its number of SMs run.

*--set* _KEY_=_VALUE_
	Override a key, also where a probe sets it. May be repeated.

*--rows* _FILE_
	Run the rows of this file, as the probe *own*, and not the built-in ones.
	May be repeated. See *ROWS*.

*--full*
	Simulate the large kernels exactly. Otherwise they are estimated, as by
	*adamem_run --estimate*, and the table marks them with ~.

*--json*
	Print one JSON object instead of the table.

*--list*
	List the probes or, with a _NAME_, its points. Nothing runs.

*-j*, *--jobs* _N_
	Use _N_ threads. The default is one for each processor, up to 16.

*-h*, *--help*
	Print a summary of the options.

*--version*
	Print the version.

# ROWS

A measured kernel is one line of a CSV file. The header names the columns, in any
order. Unknown columns and lines that start with # are skipped. The built-in rows
are _tools/probe/data/kernels.csv_, where a name is _PROBE_/_POINT_.

	name,kernel,params,before,formula,measured,unit,tolerance++
copy-1m,copy.kernel,n=1<<20,repeat,t/1000,5.1,us,20

*name*, *kernel*, *formula*, *measured*
	Required. The kernel description's path is relative to the file. The
	formula turns the time _t_ in ns into the published figure: it is _t_ and
	numbers, joined by \* and /.

*config*, *set*, *params*
	The preset (*rtx4090* if empty), and words for *--set* and for
	*adamem_run -D*.

*before*
	What L2 holds at the start: nothing (*cold*, the default), what the same
	run left (*repeat*), the description's *arrays*, or other memory after a
	*read*, a *write*, a *copy* or a *triad* (three reads to a write) of it.

*launch*, *scale*
	Which launch gives _t_: the *last* (the default), the *second*, the sum of
	the last two (*last2*) or their difference (*diff*). For a kernel that was
	cut down, all but the launch overhead is multiplied by *scale*.

*less*
	Parameters of a shorter run, which goes first and whose time is taken off.
	What is left is the steady rate, without start-up and tail.

*mode*
	*exact* (the default), or *estimate* for a kernel that only *--full* should
	simulate exactly.

*tolerance*
	In percent. A row without one is only reported.

*kind*, *unit*, *source*
	Text for the report. A _NAME_ can choose rows by *kind*.

# JSON

The object has *schema* (1), *version*, *overrides*, *full*, *pass*, *sources*
(the credit for each key) and *probes*. A probe has *name*, *meaning*, *card*,
*config* (both null if each row has its own), *x_meaning* and *readings*. A
reading has these, each null where it does not apply:

*name*, *unit*, *source*
	What was read, and the key of who measured it.

*card*, *kind*
	The preset of the card that was measured, and the kind of kernel.

*model*, *measured*, *error_percent*
	The two figures, and the first's error relative to the second.

*tolerance_percent*, *tolerance_absolute*, *pass*
	A reading with neither tolerance is only reported, and passes.

*x*, *weight*
	A curve's abscissa, and how many measured points this one stands for in the
	mean error.

*extrapolated*, *summary*
	Whether *--full* would run more of it, and whether it is a mean or a knee.

# EXIT STATUS

*0*
	Every reading is within its tolerance.

*1*
	One is not, a probe could not run, or the configuration is bad.

*2*
	Bad usage, or a _NAME_ that matches nothing.

# EXAMPLES

The primary reference's experiments:

	adamem_probe timing caches

What a faster memory does to the copies:

	adamem_probe --set dram.data_rate_gbps=21 'kernel-times/copy-\*'

# SEE ALSO

*adamem_run*(1), and docs/accuracy.md for the methods and the results.
