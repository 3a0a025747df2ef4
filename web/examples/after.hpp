struct V {
  float x, y;
  ~V() {}
};

float length(V p, int n);
void reset(V *p);
int count(void);
void clear(void);
