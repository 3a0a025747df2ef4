union cell { double real; int whole; };
void store(union cell c, unsigned char slot);
