# make                                      the four Uno and Nano images, in build/
# make flash ROLE=left PORT=/dev/ttyUSB0    ROLE is left, right, both or flute

ROLES = left right both flute
BUILD ?= build
SOURCES = $(wildcard core/*.c ports/uno/*.c)
FLAGS = -mmcu=atmega328p -DF_CPU=16000000UL -std=gnu11 -O2 -Wall -Wextra -Werror -Icore \
	-ffunction-sections -fdata-sections -Wl,--gc-sections

all: $(ROLES:%=$(BUILD)/uno-%.hex)

$(BUILD)/uno-%.elf: $(SOURCES) $(wildcard core/*.h ports/uno/*.h)
	@mkdir -p $(BUILD)
	avr-gcc $(FLAGS) -DROLE=$(shell echo $* | tr a-z A-Z) $(SOURCES) -o $@

%.hex: %.elf
	avr-objcopy -O ihex -R .eeprom $< $@

ifneq ($(and $(PORT),$(filter $(ROLE),$(ROLES))),)
flash: $(BUILD)/uno-$(ROLE).hex
	avrdude -p atmega328p -c arduino -b 115200 -P "$(PORT)" -U flash:w:$<:i
else
flash:
	$(error Name the role and the port: make flash ROLE=left PORT=/dev/ttyUSB0. The roles are $(ROLES))
endif

.PHONY: all flash
.SECONDARY:
