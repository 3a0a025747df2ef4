// Choose a target's name in a table to see its picture.
struct vec3 { float x, y, z; };
struct pair { double d; int i; };
struct big { long long a, b, c; };

struct vec3 scale(struct vec3 v, float by);
struct big merge(struct pair p, struct big b);
