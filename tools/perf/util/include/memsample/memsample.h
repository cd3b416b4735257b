/* SPDX-License-Identifier: GPL-2.0 */
#include "../../../../lib/memsample/memsample.h"
