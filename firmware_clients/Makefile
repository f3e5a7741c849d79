# make [BUILD=DIR] posix | cortex-m | arduino | sizes
# For a router, set CC to its cross compiler.

BUILD ?= ../dist/firmware
CFLAGS ?= -Os
STRICT := -std=c99 -pedantic -Wall -Wextra -Wconversion -Wshadow -Werror -Isrc

CLIENT := src/tt_client.c src/tt_request.c src/tt_reply.c src/tt_crc.c
NAMES := src/tt_status.c
RESOLVER := src/tt_mdns.c src/tt_dns.c
HEADERS := $(wildcard src/*.h)

.PHONY: posix

posix: $(BUILD)/tt-translate

$(BUILD):
	mkdir -p $@

$(BUILD)/tt-translate: $(wildcard posix/*) $(CLIENT) $(RESOLVER) $(HEADERS) | $(BUILD)
	$(CC) $(STRICT) $(CPPFLAGS) $(CFLAGS) $(filter %.c,$^) $(LDFLAGS) -o $@
