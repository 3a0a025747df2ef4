// One member off its alignment sends the whole struct to
// memory, however small it is.

struct __attribute__((packed)) rule {
    uint8_t action;
    uint16_t port;
    uint8_t protocol;
};

int add_rule(struct rule r, int sequence);
