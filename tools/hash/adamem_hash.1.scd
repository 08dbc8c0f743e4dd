adamem_hash(1)

# NAME

adamem_hash - explore how a GPU spreads addresses over sets, slices and banks

# SYNOPSIS

*adamem_hash* _command_ [_option_]... [_argument_]...

# DESCRIPTION

Numbers are written as 4096, 0x1000, 4K or b12. _masks_ is a list that starts
with the lowest index bit, such as 0x1080,0x2100 or b7^b12,b8^b13.

# COMMANDS

*where* [*--explain*|*--brief*] [_address_]...
	Follow addresses, or those on standard input, to their L1 set, slice, L2
	set, controller, channel, bank, row and column. Each is taken as both
	virtual and physical. Arguments are explained bit by bit, and standard input
	gives a table, unless an option says otherwise.

*stride* [*--level* _level_] [*--hash* _list_] [*--masks* _masks_] [*--strides* _list_] [*--count* _n_] [*--base* _address_] [*--split*]
	Compare index functions over strided walks: units used, the fullest unit
	and the miss rate. _level_ is l1 (the default), slice, l2-set or bank. The
	functions are bits, xor, prime and config by default, and also mix and your
	own masks. Strides are sizes or ranges: 128..1M doubles, and 4K..5K+128 adds.
	*--split* counts compulsory, capacity and conflict misses.

*evict* [*--level* l1|l2] [*--timing*] _address_
	Build a minimal eviction set, from the known function or from latencies.

*check* [_masks_ [_masks_]]
	Give the rank over GF(2) and the power-of-two strides that collide, and say
	whether two lists make the same partition. The word config, or no list,
	stands for the configuration's L1.

*recover* [*--bits* _n_|*--seed* _n_|*--wild* _n_]
	Find a cache's geometry and masks from latencies alone, and narrate the
	steps. The cache is the configuration's L1, tried on _n_ address bits (48),
	or a mystery cache: the course's with *--seed*, or one of any geometry with
	*--wild*.

*lab* _n_ [*--student* _id_] [_key_=_answer_]...
	List or check the written questions of a lab of the course: a student's own,
	or else the common ones.

*serve* evict|recover *--seed* _n_|*--seed-file* _file_
	Be the mystery cache of lab 4 or 5, on standard input and output. The verdict
	is repeated on standard error.

# OPTIONS

*--config* _name_|_file_
	A preset (rtx4090 by default) or a YAML file. Not for *lab* and *serve*.

*--set* _key_=_value_
	Override a key. May be repeated. Not for *lab* and *serve*.

*--plugin* _file_
	Load hashes written in C, as *adamem_run*(1) does. May be repeated.
	Not for *lab* and *serve*.

*--json*
	Print one JSON object, or for *where* one for each address. Not for *serve*.

*-h*, *--help*, *--version*
	Print a summary or the version.

# EXIT STATUS

0 when done, also for a wrong answer to a lab; 1 for bad input or configuration,
or a search that failed; 2 for bad usage.

# EXAMPLES

```
adamem_hash where 0x38ca12380
adamem_hash stride --level slice --strides 128..4K,4224
adamem_hash recover --config teach-xor
```

# SEE ALSO

*adamem_run*(1), *adamem_probe*(1), and in the source docs/adamem_hash.md and
examples/course/README.md.
