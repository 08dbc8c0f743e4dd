adamem_run(1)

# NAME

adamem_run - simulate traces and kernel descriptions on the memory path of an Ada GPU

# SYNOPSIS

*adamem_run* [_options_] _INPUT_...

# DESCRIPTION

*adamem_run* follows each memory access of its inputs from warp issue to DRAM
and back. It reports what to change, the time, the traffic and hit rate of each
level, the latencies, why warps stalled and which resource was the limit.

An _INPUT_ is a trace, a kernel description, an Accel-Sim folder or kernel list,
or *-* for standard input. Format and compression are recognised by content.
Caches start cold. Inputs run in order, and L2 stays warm from one to the next.

# OPTIONS

## The GPU

*--config* _NAME_|_FILE_
	A preset (default *rtx4090*) or a YAML file.

*--set* _KEY_=_VALUE_
	Override a key, as in *l1.ways=8*.

*--plugin* _FILE_
	Load a shared library that adds replacement policies, hashes or DRAM
	schedulers. Keys then choose them by name.

*--print-config*
	Print the resolved configuration as YAML that loads again.

*--list-keys*
	List the keys with their values, units and meanings.

*--list-presets*
	List the presets with their sizes and peak bandwidths.

## The input

*--format* _NAME_
	Skip detection. *--help* lists the names.

*--kernels* _LIST_
	Run only the kernels with these numbers or names, as in *2,5-7,gemm*.

*-D*, *--param* _NAME_=_VALUE_
	Set a parameter of a kernel description.

*--compile-flag* _FLAG_
	Pass a flag to the compiler of the .cu and .ptx files that a description
	launches.

*--copies-fill-l2*
	Let the input's copies from the host fill L2.

*--array* _NAME_=_ADDRESS_:_BYTES_
	Name an address range, for the report by array.

*--loads-in-flight* _N_
	For traces without registers: the loads that a warp issues before it waits.

*--columns* _LIST_
	Name the columns of an address list: *address*, *op*, *size*, *sm*, *pc*,
	*time_ns*, *cycle*, or *-* for one to skip.

*--entry* *l1*|*l2*|*dram*
	For traces without warps: where the accesses enter.

*--access-bytes* _N_
	Their size, where a line gives none.

*--in-flight* _N_
	How many may be open at once.

*--radix* *10*|*16*
	The base of addresses that have no 0x.

## The run

*--compare*
	Run each input alone, from cold caches, and show them side by side.

*--estimate*
	Time only a sample of the work, and state the error. A ~ marks each figure
	that is scaled from the sample.

*--untimed*
	Run the caches and TLBs alone, and only count.

*--threads* _N_
	Use so many threads for one simulation. The default is the idle cores. The
	result does not depend on it.

## The report

*--json*
	Write one JSON object instead of text.

*-o*, *--output* _FILE_
	Write the report to a file, whole or not at all. A name that ends in .json
	or .jsonl implies *--json*.

*--html* _FILE_
	Also write a self-contained page with charts and heat maps.

*--each*
	Report every launch as well as the total.

*--full*
	Show all rows, all resources, and all counters with Nsight Compute's names.

*--reuse*
	Split the misses of L1 and L2 into compulsory, capacity and conflict, and
	give the miss rate at every capacity.

*--log* _KIND_=_FILE_
	Write CSV, in time order, of the *requests*, *l1-misses*, *l2-misses* or
	*dram-commands*. A name that ends in .gz, .xz or .zst is compressed.

*--per* _LIST_
	Add the counters of each *sm*, *slice*, *controller* or *bank*.

*--interval* _TIME_
	Add the counters of each interval, as in *500ns* or *2us*.

*--follow* _WHICH_
	Add the journey of one instruction. _WHICH_ is a list of *kernel=*,
	*block=*, *warp=*, *instruction=*, *line=* and *pc=*, and a number _N_ for
	the match to take, counting from 1.

*--list-counters*
	List the counters with their units and meanings.

*-q*, *--quiet*
	Show no progress. It is shown only on a terminal.

## Sweeps

*--sweep* _NAME_=_VALUES_
	Run a key, a parameter or *config* over a list of values and ranges, as in
	*2,4,8*, *0..32:4*, *0.5..2:0.25* or *1K..1M:x2*. Several give their product.
	Each point writes one CSV row, or with *--json* one JSON line. With
	*--output*, finished points wait in _FILE_.partial, and the same command
	resumes an interrupted sweep.

*--fields* _LIST_
	Write only these figures, as in *time_ns,l2.hit_rate*.

*-j*, *--jobs* _N_
	Run so many points at once. The default is one for each core.

*--shard* _I_/_N_
	Run only part _I_ of _N_, counting from 1.

## Other

*-h*, *--help*
	Print the options, presets and formats.

*--version*
	Print the version.

# ENVIRONMENT

*TMPDIR*
	Holds temporary files: long traces that must be regrouped, intervals, logs,
	and a sweep's copy of standard input.

# EXIT STATUS

*0*
	Done.

*1*
	Bad input or configuration, a failed point of a sweep, or output that could
	not be written. Kernels that finished are still reported, marked as partial.

*2*
	Bad usage.

*130*
	Stopped by Ctrl-C, with the same partial report. SIGTERM and SIGHUP give 128
	plus their number.

# EXAMPLES

```
adamem_run traces/ --kernels gemm --html gemm.html
adamem_run --compare transpose_naive.kernel transpose_tiled.kernel
adamem_run --config l40s -D n=2048 transpose_naive.kernel
adamem_run --sweep l1.ways=2,4,8 --sweep pad=0..4 -o sweep.csv transpose_tiled.kernel
```

# SEE ALSO

*adamem_hash*(1), *adamem_probe*(1), and docs/adamem_run.md in the source.
