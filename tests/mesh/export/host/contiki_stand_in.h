/* Just enough of a TSCH stack to hold a schedule, for machines without Contiki-NG. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include "project-conf.h"

#define LINKADDR_SIZE 8
#define NETSTACK_MAC tschmac_driver
enum { LINK_OPTION_TX = 1, LINK_OPTION_RX = 2, LINK_OPTION_SHARED = 4, LINK_OPTION_TIME_KEEPING = 8 };
enum link_type { LINK_TYPE_NORMAL, LINK_TYPE_ADVERTISING };

typedef union { unsigned char u8[8]; } linkaddr_t;
struct mac_driver { int (*on)(void); };
struct tsch_neighbor { linkaddr_t address; };
struct tsch_link {
  linkaddr_t addr;
  uint16_t timeslot, channel_offset;
  uint8_t link_options;
  enum link_type link_type;
};
struct tsch_slotframe {
  struct { uint16_t val; } size;
  int count;
  struct tsch_link links[TSCH_SCHEDULE_CONF_MAX_LINKS];
};

extern linkaddr_t linkaddr_node_addr;
extern const linkaddr_t tsch_broadcast_address;
extern const struct mac_driver tschmac_driver;

#define linkaddr_cmp(a, b) (memcmp(a, b, sizeof(linkaddr_t)) == 0)
#define tsch_queue_get_nbr_address(neighbor) (&(neighbor)->address)
#define tsch_queue_init()
#define tsch_queue_free_unused_neighbors()
#define tsch_schedule_init()
#define tsch_schedule_remove_all_slotframes()

void tsch_set_coordinator(int enable);
void tsch_disassociate(void);
int tsch_queue_update_time_source(const linkaddr_t *address);
struct tsch_neighbor *tsch_queue_get_time_source(void);
struct tsch_slotframe *tsch_schedule_add_slotframe(uint16_t handle, uint16_t size);
struct tsch_slotframe *tsch_schedule_get_slotframe_by_handle(uint16_t handle);
struct tsch_link *tsch_schedule_get_link_by_timeslot(struct tsch_slotframe *frame, uint16_t slot);
struct tsch_link *tsch_schedule_add_link(struct tsch_slotframe *frame, uint8_t options,
                                         enum link_type type, const linkaddr_t *address,
                                         uint16_t slot, uint16_t channel_offset, uint8_t replace);
void TSCH_CALLBACK_JOINING_NETWORK(void);
void TSCH_CALLBACK_NEW_TIME_SOURCE(const struct tsch_neighbor *old, const struct tsch_neighbor *new);
