/* SPDX-License-Identifier: MIT */
/*
 * Zones and caches for C++17: a memory resource for the std::pmr containers, and a deleter for
 * std::unique_ptr. It needs exceptions and RTTI, and <inlay/inlay.h> does not include it.
 *
 * The resource costs what il_zone_alloc() and il_zone_free() do, and the deleter what il_free()
 * does. Any number of threads may use either at once.
 */
#ifndef IL_MEMORY_HPP_
#define IL_MEMORY_HPP_

#include <inlay/object.h>
#include <inlay/zone.h>

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <new>
#include <type_traits>

namespace il
{

/**
 * class zone_resource - A std::pmr::memory_resource that allocates from a zone.
 *
 * It does not own the zone, which must outlive it. Two resources are equal if their zone is the
 * same. allocate() throws std::bad_alloc without memory, at the bound of the zone's budget, and for
 * an alignment above 4096.
 */
class zone_resource final : public std::pmr::memory_resource
{
public:
	explicit zone_resource(il_zone *zone) noexcept : zone_(zone)
	{
	}

private:
	void *do_allocate(std::size_t size, std::size_t align) override
	{
		void *const block = align <= alignof(std::max_align_t) ?
					    il_zone_alloc(zone_, size) :
					    il_allocator_alloc(il_zone_allocator(zone_),
							       size ? size : 1, align);

		if (!block)
			throw std::bad_alloc();
		return block;
	}

	void do_deallocate(void *block, std::size_t size, std::size_t align) override
	{
		/* A stricter alignment may have taken a larger class than @size tells. */
		if (align <= alignof(std::max_align_t))
			il_zone_free(zone_, block, size);
		else
			il_free(block);
	}

	bool do_is_equal(const std::pmr::memory_resource &other) const noexcept override
	{
		const auto *const resource = dynamic_cast<const zone_resource *>(&other);

		return resource && resource->zone_ == zone_;
	}

	il_zone *zone_;
};

/**
 * struct deleter - Destroys one object that was constructed in memory from any cache or zone.
 *
 * It runs the destructor and calls il_free(), and does nothing for a null pointer. As with delete,
 * the pointer may be to const, or to a base class that has a virtual destructor. Not for arrays.
 */
struct deleter {
	template <class T>
	void operator()(T *object) const noexcept
	{
		const volatile void *whole = object;

		if (!object)
			return;
		/* A base class may lie inside the object, and only a live one can tell where. */
		if constexpr (std::is_polymorphic_v<T>)
			whole = dynamic_cast<const volatile void *>(object);
		std::destroy_at(object);
		il_free(const_cast<void *>(whole));
	}
};

} // namespace il

#endif
