#include "board.h"
#include "driver/mcpwm_prelude.h"

#define OUTPUTS (ROLE == BOTH ? 6 : 3)

static const int PINS[FINGERS] = {19, 18, 5, 25, 26, 27};
static mcpwm_cmpr_handle_t comparators[FINGERS];
static mcpwm_gen_handle_t generators[FINGERS];

/* Forcing the pin low could cut a pulse short and jerk the servo. This only keeps the next from starting. */
static void set_pulsing(int output, bool on) {
    const mcpwm_generator_action_t action = on ? MCPWM_GEN_ACTION_HIGH : MCPWM_GEN_ACTION_LOW;
    ESP_ERROR_CHECK(mcpwm_generator_set_action_on_timer_event(
        generators[output], MCPWM_GEN_TIMER_EVENT_ACTION(MCPWM_TIMER_DIRECTION_UP, MCPWM_TIMER_EVENT_EMPTY, action)));
}

static void add_output(mcpwm_oper_handle_t pair, int output) {
    const mcpwm_comparator_config_t comparator = {.flags.update_cmp_on_tez = true};
    const mcpwm_generator_config_t generator = {.gen_gpio_num = PINS[output]};
    ESP_ERROR_CHECK(mcpwm_new_comparator(pair, &comparator, &comparators[output]));
    ESP_ERROR_CHECK(mcpwm_new_generator(pair, &generator, &generators[output]));
    ESP_ERROR_CHECK(mcpwm_comparator_set_compare_value(comparators[output], CENTRE_US));
    ESP_ERROR_CHECK(mcpwm_generator_set_action_on_compare_event(
        generators[output],
        MCPWM_GEN_COMPARE_EVENT_ACTION(MCPWM_TIMER_DIRECTION_UP, comparators[output], MCPWM_GEN_ACTION_LOW)));
    set_pulsing(output, false);
}

void servos_start(void) {
    const mcpwm_timer_config_t frames = {
        .clk_src = MCPWM_TIMER_CLK_SRC_DEFAULT,
        .resolution_hz = 1000000,
        .count_mode = MCPWM_TIMER_COUNT_MODE_UP,
        .period_ticks = 20000,
    };
    mcpwm_timer_handle_t timer;
    mcpwm_oper_handle_t pair = NULL;
    ESP_ERROR_CHECK(mcpwm_new_timer(&frames, &timer));
    for (int output = 0; output < OUTPUTS; output++) {
        if (output % 2 == 0) {
            ESP_ERROR_CHECK(mcpwm_new_operator(&(mcpwm_operator_config_t){.group_id = 0}, &pair));
            ESP_ERROR_CHECK(mcpwm_operator_connect_timer(pair, timer));
        }
        add_output(pair, output);
    }
    ESP_ERROR_CHECK(mcpwm_timer_enable(timer));
    ESP_ERROR_CHECK(mcpwm_timer_start_stop(timer, MCPWM_TIMER_START_NO_STOP));
}

void servos_follow(const Device *device) {
    for (int output = 0; output < OUTPUTS; output++) {
        const uint16_t pulse_us = device_pulse_us(device, output);
        if (pulse_us) ESP_ERROR_CHECK(mcpwm_comparator_set_compare_value(comparators[output], pulse_us));
        set_pulsing(output, pulse_us);
    }
}
