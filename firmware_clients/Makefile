# make [BUILD=DIR] posix | cortex-m | arduino | sizes
# For a router, set CC to its cross compiler.

BUILD ?= ../dist/firmware
CFLAGS ?= -Os
STRICT := -std=c99 -pedantic -Wall -Wextra -Wconversion -Wshadow -Werror -Isrc

CLIENT := src/tt_client.c src/tt_request.c src/tt_reply.c src/tt_crc.c
EXTRAS := src/tt_extras.c
RESOLVER := src/tt_mdns.c src/tt_txt.c src/tt_dns.c
HEADERS := $(wildcard src/*.h)

ARM_CC := arm-none-eabi-gcc $(STRICT) -Os -mthumb -ffreestanding -nostdlib
BOARD ?= arduino:avr:uno
ARDUINO ?= /usr/share/arduino

# The examples are built every time, because EXAMPLE_FLAGS and BOARD may have changed.
.PHONY: posix cortex-m arduino sizes

posix: $(BUILD)/tt-translate

$(BUILD):
	mkdir -p $@

$(BUILD)/tt-translate: $(wildcard posix/*) $(CLIENT) $(RESOLVER) $(HEADERS) | $(BUILD)
	$(CC) $(STRICT) $(CPPFLAGS) $(CFLAGS) $(filter %.c,$^) $(LDFLAGS) -o $@

cortex-m: | $(BUILD)
	$(ARM_CC) -mcpu=cortex-m3 -ffunction-sections -Wl,--gc-sections -T cortex-m/mps2_an385.ld \
	    $(EXAMPLE_FLAGS) cortex-m/*.c $(CLIENT) $(EXTRAS) -o $(BUILD)/mps2-an385.elf

# This folder is the Arduino library. Debian's core needs DECIMAL_DIG, which its compiler lacks.
arduino:
	mkdir -p $(BUILD)/libraries $(BUILD)/arduino
	ln -sfn $(CURDIR) $(BUILD)/libraries/TelnetTrans
	arduino-builder -compile -warnings all -fqbn $(BOARD) \
	    -hardware $(ARDUINO)/hardware -hardware $(ARDUINO)-builder -tools /usr/bin \
	    -prefs compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__ \
	    -libraries $(abspath $(BUILD)/libraries) -build-path $(abspath $(BUILD)/arduino) \
	    examples/SerialTranslate/SerialTranslate.ino

# $(call measure,LABEL,COMPILER,SIZE TOOL,SOURCES,HEADER,STATE TYPE) prints a row of the table:
# code and constants from a link of every function, and the state from a variable of its type.
define measure
	@$(2) $(4) -Wl,--entry=0,--unresolved-symbols=ignore-all -o $(BUILD)/code.elf
	@echo '$(6) state = {0};' | $(2) -include $(5) -Wno-missing-braces -c -x c - -o $(BUILD)/state.o
	@$(3) $(BUILD)/code.elf $(BUILD)/state.o | awk -v label="$(1)" \
	    'NR == 2 { code = $$1 + $$2 } NR == 3 { print "| " label " | " code " | " $$3 " |" }'
endef

define measure_both
	$(call measure,Client | $(1),$(2),$(3),$(CLIENT),telnet_trans.h,tt_client)
	$(call measure,Client and extras | $(1),$(2),$(3),$(CLIENT) $(EXTRAS),telnet_trans.h,tt_client)
	$(call measure,Resolver | $(1),$(2),$(3),$(RESOLVER),tt_mdns.h,tt_mdns)
endef

sizes: | $(BUILD)
	$(call measure_both,Cortex-M3,$(ARM_CC) -mcpu=cortex-m3,arm-none-eabi-size)
	$(call measure_both,Cortex-M0,$(ARM_CC) -mcpu=cortex-m0,arm-none-eabi-size)
	$(call measure_both,ATmega328P,avr-gcc $(STRICT) -Os -mmcu=atmega328p -nostdlib,avr-size)
