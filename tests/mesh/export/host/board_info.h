/* A board for OpenWSN's headers to compile on. */
#pragma once
#include <stdint.h>
#include <string.h>

#define PORT_TIMER_WIDTH uint32_t
#define PORT_RADIOTIMER_WIDTH uint32_t
#define PORT_SIGNED_INT_WIDTH int32_t
#define SLOTDURATION 20
#define PORT_US_PER_TICK 30
#define PORT_TsSlotDuration 655
#define PORT_maxTxDataPrepare 1
#define PORT_maxRxAckPrepare 1
#define PORT_maxRxDataPrepare 1
#define PORT_maxTxAckPrepare 1
#define PORT_delayTx 1
#define PORT_delayRx 1
