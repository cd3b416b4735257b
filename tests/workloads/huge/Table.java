// SPDX-License-Identifier: GPL-2.0
// As huge-workload.c, in Java.
import java.nio.file.Files;
import java.nio.file.Path;

public class Table {
	public static void main(String[] args) throws Exception {
		byte[] table = new byte[32 << 20];
		long x = 1, kib = 0;

		for (int i = 0; i < 8000000; i++)
			x = x * 6364136223846793005L + table[(int)(x >>> 39)] + 1;

		for (String line : Files.readAllLines(Path.of("/proc/self/smaps_rollup"))) {
			if (line.startsWith("AnonHugePages") || line.startsWith("ShmemPmdMapped"))
				kib += Long.parseLong(line.replaceAll("[^0-9]", ""));
		}
		System.out.println(x == 0 ? 0 : kib / 1024);
	}
}
