/* SPDX-License-Identifier: GPL-2.0 */
#include "../../../include/linux/memsample_decode.h"
