// An eightbyte with any integer in it is INTEGER, so this
// float travels in rdi. Open "Why?" to watch the classes
// merge.

struct sample { float level; int channel; };
union cell { double real; int whole; };

void record(struct sample s, union cell c, double gain);
