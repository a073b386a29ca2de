// SPDX-License-Identifier: MIT
/* The promises of <inlay/memory.hpp>. The program passes by exiting with 0. */
#include <inlay/budget.h>
#include <inlay/memory.hpp>

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#undef NDEBUG
#include <cassert>

namespace
{

std::size_t live(il_zone *zone)
{
	il_zone_info info;

	il_zone_stats(zone, &info);
	return info.live;
}

bool refused(il::zone_resource &resource, std::size_t size, std::size_t align)
{
	try {
		resource.deallocate(resource.allocate(size, align), size, align);
	} catch (const std::bad_alloc &) {
		return true;
	}
	return false;
}

void blocks_have_their_size_and_alignment(il_zone *zone)
{
	il::zone_resource resource(zone);

	for (std::size_t align = 1; align <= 4096; align *= 2) {
		for (const std::size_t size : { 0U, 1U, 24U, 300U, 5000U, 600000U }) {
			void *blocks[3];

			for (void *&block : blocks) {
				block = std::memset(resource.allocate(size, align), 1, size);
				assert(reinterpret_cast<std::uintptr_t>(block) % align == 0);
			}
			assert(live(zone) == 3);
			for (void *block : blocks)
				resource.deallocate(block, size, align);
		}
	}
	assert(refused(resource, 1, 8192) && refused(resource, PTRDIFF_MAX, 8));
}

void resources_are_equal_if_their_zone_is(il_zone *zone, il_zone *other)
{
	il::zone_resource resource(zone), twin(zone), stranger(other);
	std::pmr::vector<std::pmr::string> strings(&resource);

	assert(resource == twin && resource != stranger);
	assert(resource != *std::pmr::new_delete_resource());
	strings.emplace_back(100, 'x');
	assert(live(zone) == 2);
}

int destroyed;

struct first {
	virtual ~first() = default;
	long padding[5] = {};
};

struct second {
	virtual ~second() = default;
};

struct both : first, second {
	~both() override
	{
		destroyed++;
	}
};

template <class Held, class Made>
void deleter_frees(il_zone *zone)
{
	void *const memory = il_zone_alloc(zone, sizeof(Made));

	assert(memory);
	std::unique_ptr<Made, il::deleter> made(new (memory) Made());
	std::unique_ptr<Held, il::deleter> held(std::move(made));

	static_assert(sizeof(held) == sizeof(void *));
	held.reset();
	assert(live(zone) == 0);
	il::deleter()(held.get());
}

} // namespace

int main()
{
	il_cache_options options = {};

	options.budget = il_budget_create("small", 1 << 20);

	il_zone *const zone = il_zone_create("cxx", nullptr);
	il_zone *const bounded = il_zone_create("bounded", &options);
	il::zone_resource resource(bounded);

	assert(options.budget && zone && bounded);
	blocks_have_their_size_and_alignment(zone);
	resources_are_equal_if_their_zone_is(zone, bounded);
	assert(refused(resource, 2 << 20, 8));

	deleter_frees<const int, int>(zone);
	deleter_frees<both, both>(zone);
	deleter_frees<first, both>(zone);
	deleter_frees<second, both>(zone);
	deleter_frees<const second, const both>(zone);
	assert(destroyed == 4);

	return il_zone_destroy(zone) || il_zone_destroy(bounded) ||
	       il_budget_destroy(options.budget);
}
