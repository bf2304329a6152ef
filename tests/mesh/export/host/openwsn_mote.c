/* Calls the exported replacements as OpenWSN would, on the mote whose address ends as given. */
#include <stdio.h>
#include <stdlib.h>
#include "airthrift_openwsn.c"
#include "icmpv6rpl.h"
#include "openqueue.h"

#define SAME_TYPE(name) \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), __typeof__(__wrap_##name)), #name)
SAME_TYPE(icmpv6rpl_getPreferredParentEui64);
SAME_TYPE(icmpv6rpl_getPreferredParentIndex);
SAME_TYPE(icmpv6rpl_isPreferredParent);
SAME_TYPE(openqueue_macGetUnicastPacket);
SAME_TYPE(radio_setFrequency);
SAME_TYPE(schedule_addActiveSlot);
SAME_TYPE(schedule_removeActiveSlot);
SAME_TYPE(sixtop_request);

#pragma GCC diagnostic ignored "-Wunused-parameter"

static open_addr_t own = { .type = ADDR_64B, .addr_64b = { 2, 0, 0, 0, 0, 0, 7, 0 } };
static OpenQueueEntry_t packet;

open_addr_t *idmanager_getMyID(uint8_t type) { return &own; }
bool neighbors_getNeighborEui64(open_addr_t *address, uint8_t type, uint8_t index) { return FALSE; }
bool ieee154e_isSynch(void) { return TRUE; }
void ieee154e_getAsn(uint8_t *asn) { memcpy(asn, "\1\2\3\4\5", 5); }
channelOffset_t schedule_getChannelOffset(void) { return 2; }
OpenQueueEntry_t *__real_openqueue_macGetUnicastPacket(open_addr_t *neighbor) { return &packet; }

void __real_radio_setFrequency(uint8_t frequency, radio_freq_t direction)
{
    printf("channel %u\n", frequency);
}

owerror_t __real_schedule_addActiveSlot(slotOffset_t slot, cellType_t type, bool shared,
                                        bool autonomous, channelOffset_t offset, open_addr_t *peer)
{
    printf("slot %u shared %d\n", slot, shared);
    return E_SUCCESS;
}

owerror_t __real_schedule_removeActiveSlot(slotOffset_t slot, cellType_t type, bool shared,
                                           open_addr_t *peer)
{
    return E_SUCCESS;
}

int main(int count, char **arguments)
{
    open_addr_t parent;

    own.addr_64b[7] = atoi(arguments[1]);
    __wrap_icmpv6rpl_getPreferredParentEui64(&parent);
    printf("parent %u\n", parent.addr_64b[7]);
    __wrap_radio_setFrequency(17, FREQ_TX);
    printf("attempts %u\n", __wrap_openqueue_macGetUnicastPacket(&parent)->l2_retriesLeft);
    __wrap_schedule_addActiveSlot(5, CELLTYPE_TX, TRUE, FALSE, 0, &parent); /* as the shell does */
    __wrap_schedule_addActiveSlot(6, CELLTYPE_RX, FALSE, TRUE, 0, &parent); /* as MSF does */
    return 0;
}
