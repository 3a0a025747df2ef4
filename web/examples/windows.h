// Each of the first four positions has one register. What is not 1, 2, 4 or 8
// bytes goes by the address of a copy.
struct vec2 { float x, y; };
struct vec3 { float x, y, z; };

void plot(int id, double t, struct vec2 at, struct vec3 rgb, struct vec3 up, int n);
