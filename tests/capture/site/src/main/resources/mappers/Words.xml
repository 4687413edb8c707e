<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "https://mybatis.org/dtd/mybatis-3-mapper.dtd">
<mapper namespace="words">
  <cache readOnly="true"/>
  <resultMap id="row" type="map"><result column="word" property="first"/></resultMap>
  <select id="first" resultMap="row">select 'first one' as word</select>
  <select id="second" resultType="string">select 'second one'</select>
  <select id="third" resultType="string">select <include refid="shared.word"/></select>
</mapper>
