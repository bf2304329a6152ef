#include "contiki_stand_in.h"

linkaddr_t linkaddr_node_addr;
static struct tsch_slotframe only_frame;
static struct tsch_neighbor time_source;

struct tsch_slotframe *tsch_schedule_add_slotframe(uint16_t handle, uint16_t size)
{
  only_frame.size.val = size;
  return tsch_schedule_get_slotframe_by_handle(handle);
}

struct tsch_slotframe *tsch_schedule_get_slotframe_by_handle(uint16_t handle)
{
  return handle == 0 ? &only_frame : NULL;
}

struct tsch_link *tsch_schedule_add_link(struct tsch_slotframe *frame, uint8_t options,
                                         enum link_type type, const linkaddr_t *address,
                                         uint16_t slot, uint16_t channel_offset, uint8_t replace)
{
  (void)replace;
  if(frame->count == TSCH_SCHEDULE_CONF_MAX_LINKS || slot >= frame->size.val) {
    return NULL;
  }
  frame->links[frame->count] = (struct tsch_link){ *address, slot, channel_offset, options, type };
  return &frame->links[frame->count++];
}

struct tsch_link *tsch_schedule_get_link_by_timeslot(struct tsch_slotframe *frame, uint16_t slot)
{
  for(int link = 0; link < frame->count; link++) {
    if(frame->links[link].timeslot == slot) {
      return &frame->links[link];
    }
  }
  return NULL;
}

int tsch_queue_update_time_source(const linkaddr_t *address)
{
  time_source.address = *address;
  TSCH_CALLBACK_NEW_TIME_SOURCE(NULL, &time_source);
  return 1;
}

struct tsch_neighbor *tsch_queue_get_time_source(void)
{
  return &time_source;
}
