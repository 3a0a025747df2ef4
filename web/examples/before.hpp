struct V {
  float x, y;
};

float length(V p, int n);
void reset(V *p);
int count(void);
