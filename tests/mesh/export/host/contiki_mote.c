/* Boots the exported schedule as the mote with the first address, lets it join by a beacon from
 * each of the others, and prints what it did. Only the radio side of TSCH is played here. */
#include <stdio.h>
#include "airthrift-schedule.h"
#include "net/mac/tsch/tsch.h"

const linkaddr_t tsch_broadcast_address = { { 255, 255, 255, 255, 255, 255, 255, 255 } };
const linkaddr_t tsch_eb_address = { { 0 } };
struct tsch_link *current_link;
int tsch_is_coordinator, tsch_is_associated;

static int radio_on(void) { return puts("on"); }
const struct mac_driver tschmac_driver = { .on = radio_on };

void tsch_set_coordinator(int enable) { tsch_is_coordinator = enable; }
void tsch_disassociate(void) { tsch_is_associated = 0; }
void tsch_set_ka_timeout(uint32_t timeout) { (void)timeout; }
int tsch_is_locked(void) { return 0; }
int tsch_get_lock(void) { return 1; }
void tsch_release_lock(void) {}

static void print_address(const char *label, const unsigned char *bytes, int count)
{
  printf("%s ", label);
  for(int byte = 0; byte < count; byte++) {
    printf("%02x", bytes[byte]);
  }
  printf("\n");
}

static linkaddr_t parse_address(const char *text)
{
  linkaddr_t address;
  for(int byte = 0; byte < 8; byte++) {
    sscanf(text + 2 * byte, "%2hhx", &address.u8[byte]);
  }
  return address;
}

int main(int count, char **arguments)
{
  linkaddr_node_addr = parse_address(arguments[1]);
  tsch_queue_init();
  tsch_schedule_init();
  if(!airthrift_start()) {
    return 1;
  }
  struct tsch_slotframe *frame = tsch_schedule_get_slotframe_by_handle(0);
  printf("length %u\n", frame->size.val);
  for(uint16_t slot = 0; slot < frame->size.val; slot++) {
    struct tsch_link *link = tsch_schedule_get_link_by_timeslot(frame, slot);
    if(link) {
      printf("cell %u %u %u %d", slot, link->channel_offset, link->link_options, link->link_type);
      print_address("", link->addr.u8, 8);
    }
  }
  if(airthrift_parent()) {
    print_address("parent", airthrift_parent()->u8, 8);
  }
  for(int other = 2; other < count && !tsch_is_coordinator; other++) {
    linkaddr_t sender = parse_address(arguments[other]);
    tsch_is_associated = 0;
    if(tsch_queue_update_time_source(&sender)) {
      tsch_is_associated = 1;
      TSCH_CALLBACK_JOINING_NETWORK();
    }
    if(tsch_is_associated) {
      print_address("joins", sender.u8, 8);
    }
  }
  return 0;
}
