// A struct is cut into eightbytes, and each gets one
// register. So x and y travel together in xmm0, and z
// alone in xmm1.

struct vec3 { float x, y, z; };

struct vec3 scale(struct vec3 v, float by);
